import type { ComponentChildren } from "preact";
import { CALM_MS, LIVE_MS, useDebounced, useQuery } from "../api/hooks";
import type { OverviewPage, Standing } from "../api/operations";
import { useLeaveEmptyPage, useRememberedPages } from "../api/pages";
import { actionText } from "../editor/actions/kinds";
import { textAt, valueAt } from "../editor/document";
import { HeldKernels } from "../holds/HeldKernels";
import { failedChecksText } from "../occurrences/words";
import { Button, Loading, Pager, Problem } from "../ui/controls";
import { counted, relative, slotTime } from "../ui/format";
import { Icon } from "../ui/Icon";
import {
  HealthBadge,
  isFailure,
  isUnfinished,
  PackBadge,
  ProgressBar,
  RunStatus,
  Strip,
} from "../ui/status";
import { Controls } from "./Controls";
import { nameOf } from "./names";
import type { Route } from "./route";

const PAGE_SIZE = 20;

interface Props {
  /** Whether to list the removed ones instead. */
  isRemoved?: boolean;
  search: string;
  onSearch(search: string): void;
  onRoute(route: Route): void;
}

export function List({ isRemoved, search, onSearch, onRoute }: Props) {
  const words = useDebounced(search, 200);
  const pages = useRememberedPages(isRemoved ? "removed" : "list", words);
  const query = useQuery(
    "overview",
    { search: words, removed: isRemoved, limit: PAGE_SIZE, cursor: pages.cursor },
    (page) =>
      page.automations.some((each) => isUnfinished(each.lastOccurrence)) ? LIVE_MS : CALM_MS,
  );
  const { data, error, isCurrent } = query;
  useLeaveEmptyPage(pages, query, data?.automations);
  if (!data) return <Loading error={error} />;
  const toRemoved = !isRemoved && data.removed > 0 && (
    <button type="button" class="ja-link" onClick={() => onRoute({ view: "removed" })}>
      Removed ({data.removed.toLocaleString()}
      {data.removedRunning > 0 && `, ${data.removedRunning.toLocaleString()} still running`})
    </button>
  );
  if (!data.total && !isRemoved && !search && !words && isCurrent && !error) {
    return <FirstStep onStart={() => onRoute({ view: "new" })}>{toRemoved}</FirstStep>;
  }
  const skipped = pages.index * PAGE_SIZE;
  return (
    <div class="ja-stack">
      <Problem error={error} />
      {!isRemoved && <HeldKernels kernels={data.held ?? []} onRoute={onRoute} />}
      <div class="ja-row">
        <input
          type="search"
          class="ja-search"
          aria-label="Search automations"
          placeholder="Search by title, key or target"
          value={search}
          onInput={(event) => onSearch(event.currentTarget.value)}
        />
        <span class="ja-muted" role="status">
          {counted(data.total, "automation")}
          {data.troubled > 0 && `, ${troubleText(data)}`}
        </span>
        {toRemoved}
      </div>
      {!data.total && <p class="ja-empty ja-muted">Nothing matches.</p>}
      <ul class="ja-automations" aria-label="Automations">
        {data.automations.map((each) => (
          <Row key={each.key} automation={each} nowMs={data.nowMs} onRoute={onRoute} />
        ))}
      </ul>
      <Pager pages={pages} next={isCurrent ? data.nextCursor : undefined}>
        {Math.min(skipped + 1, data.total)}–{Math.min(skipped + PAGE_SIZE, data.total)} of{" "}
        {data.total.toLocaleString()}
      </Pager>
    </div>
  );
}

function troubleText({ troubled, late, withFailedChecks }: OverviewPage): string {
  const among = [
    late && `${late.toLocaleString()} late`,
    withFailedChecks && `${withFailedChecks.toLocaleString()} with a failed check`,
  ].filter(Boolean);
  return `${troubled.toLocaleString()} to look at${among.length ? ` (${among.join(", ")})` : ""}`;
}

function Row(props: { automation: Standing; nowMs: number; onRoute(route: Route): void }) {
  const { automation, nowMs, onRoute } = props;
  const { key, nextDueAtMs, lastOccurrence: last } = automation;
  const rule = automation.definition.automation;
  const doubts = last?.status === "succeeded" && failedChecksText(last);
  const isListening =
    automation.effectiveStatus === "active" && textAt(rule, "trigger", "type") === "event";
  return (
    <li>
      <div class="ja-name">
        <button type="button" class="ja-link" onClick={() => onRoute({ view: "occurrences", key })}>
          {nameOf(automation)}
        </button>
        <p class="ja-help">{actionText(valueAt(rule, ["action"]))}</p>
        <PackBadge automation={automation} />
      </div>
      <div class="ja-health">
        <HealthBadge automation={automation} />
        <Strip outcomes={automation.recent} />
      </div>
      <div class="ja-next">
        {nextDueAtMs === null ? (
          <p class="ja-muted">{isListening ? "Waiting for its event" : "No next run"}</p>
        ) : (
          <p title={slotTime(nextDueAtMs, textAt(rule, "trigger", "timezone"))}>
            Next {relative(nextDueAtMs, nowMs)}
          </p>
        )}
        <p class="ja-help" title={automation.description}>
          {automation.description}
        </p>
      </div>
      <div class="ja-last">
        {last ? <RunStatus run={last} /> : <p class="ja-muted">Not run yet</p>}
        {last && (
          <p class="ja-help" title={doubts || last.summary}>
            <ProgressBar occurrence={last} />
            {last.status === "running" && !last.progress && last.summary}
            {!isUnfinished(last) &&
              relative(Math.min(last.finishedAtMs ?? last.scheduledAtMs, nowMs), nowMs)}
            {(isFailure(last) || last.status === "skipped") && ` · ${last.summary}`}
            {doubts && ` · ${doubts}`}
          </p>
        )}
      </div>
      <Controls
        isCompact
        automation={automation}
        onEdit={() => onRoute({ view: "edit", key })}
        onInspect={(occurrenceId) => onRoute({ view: "occurrences", key, occurrenceId })}
        onRemoved={() => onRoute({ view: "list" })}
      />
    </li>
  );
}

function FirstStep({ onStart, children }: { onStart(): void; children: ComponentChildren }) {
  return (
    <div class="ja-first-step ja-stack">
      <Icon name="clock" />
      <h3>No automations yet</h3>
      <p>
        An automation runs a notebook on a schedule and keeps each result. Open a notebook and press{" "}
        <strong>Schedule</strong> in its toolbar, or start here.
      </p>
      <Button kind="primary" onClick={onStart}>
        Schedule a notebook
      </Button>
      {children}
    </div>
  );
}
