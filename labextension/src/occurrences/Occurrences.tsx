import { useState } from "preact/hooks";
import { CALM_MS, LIVE_MS, usePages, useQuery } from "../api/hooks";
import type { Occurrence, OccurrencePage } from "../api/operations";
import { Loading, Options, Pager, Problem } from "../ui/controls";
import { duration, moment } from "../ui/format";
import { isUnfinished, ProgressBar, RunStatus, STATUSES, Strip } from "../ui/status";
import { Charts, durationOf } from "./Charts";
import { Detail } from "./Detail";

const PAGE_SIZE = 8;
const HISTORY_SIZE = 40;
const FILTERS = {
  "": "All statuses",
  ...Object.fromEntries(Object.entries(STATUSES).map(([status, [text]]) => [status, text])),
};

export type StatusFilter = Occurrence["status"] | "";

interface Props {
  automationKey: string;
  status?: StatusFilter;
  /** With none chosen, the newest is shown. */
  selected: string;
  onStatus?(status: StatusFilter): void;
  onSelect(occurrenceId: string): void;
}

function pace(page: OccurrencePage): number {
  return page.occurrences.some(isUnfinished) ? LIVE_MS : CALM_MS;
}

export function Occurrences({ automationKey: key, selected, onSelect, ...props }: Props) {
  const [ownStatus, setOwnStatus] = useState<StatusFilter>("");
  const status = props.status ?? ownStatus;
  const pages = usePages(status);
  const history = useQuery("occurrences", { key, limit: HISTORY_SIZE }, pace);
  const page = useQuery(
    "occurrences",
    { key, status: status || null, limit: PAGE_SIZE, cursor: pages.cursor },
    pace,
  );
  if (!page.data || !history.data) return <Loading error={page.error ?? history.error} />;
  const rows = page.data.occurrences;
  const shown = selected || rows[0]?.occurrenceId;

  if (!history.data.occurrences.length && !page.error) {
    return <p class="ja-empty ja-muted">It has not run yet. Each occurrence will appear here.</p>;
  }
  return (
    <div class="ja-stack">
      <Problem error={page.error} />
      <div class="ja-columns ja-history">
        <div class="ja-stack">
          <div class="ja-row">
            <span class="ja-grow">
              <Strip outcomes={history.data.occurrences.slice(0, 24)} />
            </span>
            <select
              aria-label="Status"
              value={status}
              onChange={({ currentTarget }) => {
                (props.onStatus ?? setOwnStatus)(currentTarget.value as StatusFilter);
                onSelect("");
              }}
            >
              <Options choices={FILTERS} />
            </select>
          </div>
          {!rows.length && <p class="ja-empty ja-muted">No occurrence has this status.</p>}
          <ul class="ja-occurrences" aria-label="Occurrences">
            {rows.map((each) => (
              <li key={each.occurrenceId}>
                <Row
                  occurrence={each}
                  isSelected={each.occurrenceId === shown}
                  onSelect={() => onSelect(each.occurrenceId)}
                />
              </li>
            ))}
          </ul>
          <Pager pages={pages} next={page.isCurrent ? page.data.nextCursor : undefined}>
            Page {pages.index + 1}
          </Pager>
        </div>
        {shown && (
          <Detail key={shown} automationKey={key} occurrenceId={shown} onSelect={onSelect} />
        )}
        <Charts occurrences={history.data.occurrences} onSelect={onSelect} />
      </div>
    </div>
  );
}

function Row(props: { occurrence: Occurrence; isSelected: boolean; onSelect(): void }) {
  const { occurrence } = props;
  const took = durationOf(occurrence);
  return (
    <button type="button" aria-pressed={props.isSelected} onClick={props.onSelect}>
      <RunStatus run={occurrence} />
      <time dateTime={new Date(occurrence.scheduledAtMs).toISOString()}>
        {moment(occurrence.scheduledAtMs)}
        {occurrence.cause === "backfill" && <span class="ja-muted"> backfill</span>}
      </time>
      <span class="ja-number">{took === null ? "" : duration(took)}</span>
      {(occurrence.status !== "succeeded" || occurrence.target?.type === "prompt") && (
        <span class="ja-summary">
          {occurrence.status === "running" && occurrence.progress ? (
            <ProgressBar occurrence={occurrence} />
          ) : (
            occurrence.summary
          )}
        </span>
      )}
    </button>
  );
}
