import { useState } from "preact/hooks";
import { hasCode, messageOf } from "../api/connection";
import { ONCE, useQuery } from "../api/hooks";
import type { Comparison, Occurrence } from "../api/operations";
import { ResultFrame } from "../occurrences/ResultFrame";
import { Loading, Options } from "../ui/controls";

export function Results({ found }: { found: Comparison }) {
  const { occurrence, other, steps } = found;
  const [chosen, choose] = useState("");
  const step = chosen || found.suggestedStep;
  const sides = { "Other run": other, "This run": occurrence };
  if ([other, occurrence].every((run) => run.target?.type === "tool")) return null;
  return (
    <section class="ja-part" aria-label="Results">
      <div class="ja-row">
        <h4>Results</h4>
        {step && (
          <select
            aria-label="Step"
            value={step}
            onChange={(event) => choose(event.currentTarget.value)}
          >
            <Options choices={Object.fromEntries(steps.map(({ id }) => [id, `Step ${id}`]))} />
          </select>
        )}
      </div>
      <div class="ja-columns">
        {Object.entries(sides).map(([title, run]) => (
          <section key={title} class="ja-part" aria-label={`${title}’s result`}>
            <p class="ja-muted">{title}</p>
            <Result
              key={`${run.occurrenceId} ${run.attempt} ${run.status} ${step}`}
              run={run}
              step={run.target?.type === "workflow" ? step : null}
            />
          </section>
        ))}
      </div>
    </section>
  );
}

function Result({ run: { key, occurrenceId }, step }: { run: Occurrence; step: string | null }) {
  const ids = { key, occurrenceId, step };
  const { data: result, error } = useQuery("get_result", ids, ONCE);
  if (hasCode(error, "not_found")) return <p>{messageOf(error)}</p>;
  if (!result) return <Loading error={error} />;
  return (
    <>
      {result.edited && <p>Its notebook was changed after the run.</p>}
      {result.parts.length ? <ResultFrame result={result} ids={ids} /> : <p>It showed nothing.</p>}
    </>
  );
}
