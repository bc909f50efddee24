import type { Params } from "../api/connection";
import { ONCE, useQuery } from "../api/hooks";
import type { Attempt } from "../api/operations";
import { Code, Problem } from "../ui/controls";
import { counted, instant } from "../ui/format";
import { Folded, OpenButton } from "../ui/parts";
import { lookOf } from "../ui/status";
import { Checks } from "./Checks";
import { type Executed, Traceback, Warnings } from "./Execution";
import { commitText } from "./project";
import { ResultFrame } from "./ResultFrame";
import { isBefore, tryText } from "./stepWords";

type Ids = Params<"get_result">;

export function EarlierAttempts({ executed, ids }: { executed: Executed; ids: Ids }) {
  const now = { attempt: executed.attempt, repeat: "repeat" in executed ? executed.repeat : 0 };
  const earlier = executed.attempts.filter((each) => isBefore(each, now));
  return (
    <>
      {earlier.toReversed().map((each) => {
        const name = tryText(each, [...earlier, now]);
        const { attempt, repeat } = each;
        const facts = [outcomeText(each), commitText(each.target)].filter(Boolean).join(", at ");
        return (
          <Folded key={`${attempt} ${repeat}`} title={`${name}: ${facts}`}>
            <Earlier
              name={name}
              attempt={each}
              ids={{ ...ids, attempt, ...(ids.step && { repeat }) }}
            />
          </Folded>
        );
      })}
    </>
  );
}

function outcomeText({ status, checks = [] }: Attempt): string {
  const failed = checks.filter((each) => each.passed === false).length;
  return lookOf(status)[0] + (failed ? `, ${counted(failed, "check")} failed` : "");
}

function Earlier({ name, attempt, ids }: { name: string; attempt: Attempt; ids: Ids }) {
  const { outputPath, startedAtMs, summary } = attempt;
  const { data: result, error } = useQuery("get_result", outputPath ? ids : null, ONCE);
  return (
    <section class="ja-stack" aria-label={name}>
      <p>{summary}</p>
      <div class="ja-row">
        {outputPath && <OpenButton path={outputPath}>Open notebook</OpenButton>}
        {startedAtMs !== null && <span class="ja-muted">Began {instant(startedAtMs)}</span>}
        {attempt.executorJobId && <span class="ja-muted">Job {attempt.executorJobId}</span>}
      </div>
      <Checks checks={attempt.checks} />
      <Warnings executed={attempt} />
      {result?.failingSource && <Code>{result.failingSource}</Code>}
      <Traceback text={attempt.traceback} />
      <Problem error={error} />
      {result?.parts.length ? <ResultFrame result={result} ids={ids} /> : null}
    </section>
  );
}
