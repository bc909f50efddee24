import { useRef, useState } from "preact/hooks";
import { CALM_MS, LIVE_MS, useQuery } from "../api/hooks";
import type { Occurrence, OccurrencePage } from "../api/operations";
import { pagesOf, useLeaveEmptyPage } from "../api/pages";
import { Compare } from "../compare/Compare";
import type { HistoryPlace } from "../dashboard/route";
import { Loading, Options, Pager, Problem } from "../ui/controls";
import { duration } from "../ui/format";
import { isUnfinished, ProgressBar, RunStatus, STATUSES, Strip } from "../ui/status";
import { Charts, durationOf } from "./Charts";
import { Detail } from "./Detail";
import { followed } from "./following";
import { causeText, failedChecksText, whenText } from "./words";

const PAGE_SIZE = 8;
const HISTORY_SIZE = 40;
const FILTERS = {
  "": "All statuses",
  ...Object.fromEntries(Object.entries(STATUSES).map(([status, [text]]) => [status, text])),
};

function pace(page: OccurrencePage): number {
  return page.occurrences.some(isUnfinished) ? LIVE_MS : CALM_MS;
}

export function Occurrences(props: {
  automationKey: string;
  place: HistoryPlace;
  onPlace(place: HistoryPlace): void;
}) {
  const { automationKey: key, place, onPlace } = props;
  const { status = "", cursors = [] } = place;
  const pages = pagesOf(cursors, (walked) => onPlace({ ...place, cursors: walked }));
  const history = useQuery("occurrences", { key, limit: HISTORY_SIZE }, pace);
  const page = useQuery(
    "occurrences",
    { key, status: status || null, limit: PAGE_SIZE, cursor: pages.cursor },
    pace,
  );
  useLeaveEmptyPage(pages, page, page.data?.occurrences);
  const unchosen = useRef<Occurrence | undefined>(undefined);
  const [compared, setCompared] = useState("");
  if (!page.data || !history.data) return <Loading error={page.error ?? history.error} />;
  const rows = page.data.occurrences;
  // Another page or filter starts afresh.
  const isFollowing = page.isCurrent && !place.occurrenceId;
  unchosen.current = isFollowing ? followed(unchosen.current, rows) : undefined;
  const shown = place.occurrenceId || (unchosen.current ?? rows[0])?.occurrenceId;
  const choose = (occurrenceId: string) => {
    if (occurrenceId !== place.occurrenceId) onPlace({ ...place, occurrenceId });
  };

  if (!history.data.occurrences.length && !page.error) {
    return <p class="ja-empty ja-muted">It has not run yet. Each occurrence will appear here.</p>;
  }
  return (
    <div class="ja-stack">
      <Problem error={page.error} />
      {shown === compared && (
        <Compare ids={{ key, occurrenceId: shown }} onClose={() => setCompared("")} />
      )}
      <div class="ja-columns ja-history">
        <div class="ja-stack">
          <div class="ja-row">
            <span class="ja-grow">
              <Strip outcomes={history.data.occurrences.slice(0, 24)} />
            </span>
            <select
              aria-label="Status"
              value={status}
              onChange={(event) =>
                onPlace({ status: event.currentTarget.value as HistoryPlace["status"] })
              }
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
                  onSelect={() => choose(each.occurrenceId)}
                />
              </li>
            ))}
          </ul>
          <Pager pages={pages} next={page.isCurrent ? page.data.nextCursor : undefined}>
            Page {pages.index + 1}
          </Pager>
        </div>
        {shown && (
          <Detail
            ids={{ key, occurrenceId: shown }}
            onCompare={() => {
              choose(shown);
              setCompared(shown);
            }}
            onUse={() => choose(shown)}
            onShowNew={(occurrenceId) => onPlace({ occurrenceId })}
          />
        )}
        <Charts occurrences={history.data.occurrences} onSelect={choose} />
      </div>
    </div>
  );
}

function Row(props: { occurrence: Occurrence; isSelected: boolean; onSelect(): void }) {
  const { occurrence } = props;
  const [took, cause] = [durationOf(occurrence), causeText(occurrence)];
  const doubts = occurrence.status === "succeeded" && failedChecksText(occurrence);
  return (
    <button type="button" aria-pressed={props.isSelected} onClick={props.onSelect}>
      <RunStatus run={occurrence} />
      <time dateTime={new Date(occurrence.scheduledAtMs).toISOString()}>
        {whenText(occurrence)}
      </time>
      <span class="ja-number">{took === null ? "" : duration(took)}</span>
      <span class="ja-summary" title={cause}>
        {cause}
      </span>
      {doubts && (
        <span class="ja-summary" title={doubts}>
          {doubts}
        </span>
      )}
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
