/** One occurrence beside another of its automation. The server says what differs. */
import { useState } from "preact/hooks";
import { LIVE_MS, SLOW_MS, useQuery } from "../api/hooks";
import type { Comparison, Occurrence } from "../api/operations";
import { causeText, whenText } from "../occurrences/words";
import { Button, Loading, useFocus } from "../ui/controls";
import { isUnfinished, RunStatus, statusText } from "../ui/status";
import { Differences } from "./Differences";
import { Results } from "./Results";
import { Times } from "./Times";

const CHOICES = 100;

function pace({ occurrence, other }: Comparison): number {
  return isUnfinished(occurrence) || isUnfinished(other) ? LIVE_MS : SLOW_MS;
}

export function Compare(props: { ids: { key: string; occurrenceId: string }; onClose(): void }) {
  const { ids } = props;
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  const [otherId, setOtherId] = useState("");
  const query = useQuery("compare", { ...ids, otherOccurrenceId: otherId || null }, pace);
  const found = query.isCurrent && !query.error ? query.data : undefined;
  function close() {
    props.onClose();
    requestAnimationFrame(() => opener?.focus()); // Once it is shown again.
  }
  return (
    <section
      ref={useFocus<HTMLElement>()}
      class="ja-stack ja-compare"
      aria-label="Comparison"
      tabIndex={-1}
    >
      <div class="ja-row">
        <Button icon="left" onClick={close}>
          History
        </Button>
        <OtherRun ids={ids} value={otherId} onChange={setOtherId} />
      </div>
      {found ? <Found found={found} /> : <Loading error={query.isCurrent && query.error} />}
    </section>
  );
}

function OtherRun(props: {
  ids: { key: string; occurrenceId: string };
  value: string;
  onChange(id: string): void;
}) {
  const { key, occurrenceId } = props.ids;
  const [cursor, setCursor] = useState<string | null>(null);
  const [newer, setNewer] = useState<Occurrence[]>([]);
  const page = useQuery("occurrences", { key, limit: CHOICES, cursor }, SLOW_MS);
  const runs = [...newer, ...(page.isCurrent ? (page.data?.occurrences ?? []) : [])];
  const next = page.isCurrent && page.data?.nextCursor;
  return (
    <>
      <label class="ja-row ja-other-run">
        Compare with
        <select
          aria-label="Compare with"
          value={props.value}
          onChange={(event) => props.onChange(event.currentTarget.value)}
        >
          <option value="">The success before it</option>
          {runs
            .filter((each) => each.occurrenceId !== occurrenceId && each.target)
            .map((each) => (
              <option key={each.occurrenceId} value={each.occurrenceId}>
                {whenText(each)} · {statusText(each)} · {causeText(each)}
              </option>
            ))}
        </select>
      </label>
      {next && (
        <Button
          kind="quiet"
          onClick={() => {
            setNewer(runs);
            setCursor(next);
          }}
        >
          Offer older runs
        </Button>
      )}
    </>
  );
}

function Found({ found }: { found: Comparison }) {
  return (
    <>
      <div class="ja-columns ja-sides">
        <Side title="Other run" run={found.other} />
        <Side title="This run" run={found.occurrence} />
      </div>
      <Differences found={found} />
      <Times found={found} />
      <Results found={found} />
    </>
  );
}

function Side({ title, run }: { title: string; run: Occurrence }) {
  return (
    <section class="ja-card" aria-label={title}>
      <div class="ja-row">
        <h3>{title}</h3>
        <RunStatus run={run} />
        <span class="ja-muted">{whenText(run)}</span>
      </div>
      <p class="ja-help">{causeText(run)}</p>
      <p>{run.summary}</p>
    </section>
  );
}
