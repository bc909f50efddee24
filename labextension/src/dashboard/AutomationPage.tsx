import { CALM_MS, LIVE_MS, useQuery, useWarmUp } from "../api/hooks";
import { Backfill } from "../backfill/Backfill";
import { Progress, remaining } from "../backfill/Progress";
import { isScheduled, textAt } from "../editor/document";
import { Editor } from "../editor/Editor";
import { Occurrences } from "../occurrences/Occurrences";
import { State } from "../state/State";
import { Loading, Notice, Problem, Switcher } from "../ui/controls";
import { slotTime } from "../ui/format";
import { HealthBadge, PackBadge } from "../ui/status";
import { Upcoming } from "../upcoming/Upcoming";
import { Controls } from "./Controls";
import { nameOf } from "./names";
import { type AutomationRoute, type HistoryPlace, type Route, TABS } from "./route";
import { Warnings } from "./Warnings";

export function AutomationPage(props: { route: AutomationRoute; onRoute(route: Route): void }) {
  const { route, onRoute } = props;
  const { key } = route;
  const { data: automation, error } = useQuery("get", { key }, ({ backfill }) =>
    remaining(backfill) ? LIVE_MS : CALM_MS,
  );
  useWarmUp(automation?.effectiveStatus === "removed" ? null : automation?.definition);
  if (!automation) return <Loading error={error} />;
  const { nextDueAtMs } = automation;
  const zone = textAt(automation.definition, "automation", "trigger", "timezone");
  const select = (occurrenceId: string) => onRoute({ view: "occurrences", key, occurrenceId });
  const onPlace = (place: HistoryPlace) => onRoute({ ...place, view: "occurrences", key });
  const tabs: Partial<typeof TABS> = { ...TABS };
  const isRemoved = automation.effectiveStatus === "removed";
  if (automation.source.pack && !isRemoved) tabs.edit = "Declaration";
  if (isRemoved) delete tabs.state;
  if (isRemoved || !isScheduled(automation.definition.automation)) {
    delete tabs.upcoming;
    delete tabs.backfill;
  }
  const view = route.view in tabs ? route.view : "occurrences";
  return (
    <div class="ja-stack">
      <div class="ja-heading">
        <div class="ja-grow">
          <div class="ja-row">
            <h2>{nameOf(automation)}</h2>
            <HealthBadge automation={automation} />
            <PackBadge automation={automation} />
          </div>
          <p class="ja-muted">
            {automation.title && `${key}. `}
            {automation.description}
            {nextDueAtMs !== null && `. Next: ${slotTime(nextDueAtMs, zone)}`}
          </p>
        </div>
        <Controls
          automation={automation}
          onRun={select}
          onInspect={select}
          onRemoved={() => onRoute({ view: "list" })}
        />
      </div>
      <Switcher
        label="Automation"
        kind="tabs"
        choices={tabs as typeof TABS}
        value={view}
        onChange={(next) => onRoute({ ...route, view: next })}
      />
      {isRemoved && (
        <Notice tone="info">
          It starts no new runs. To bring it back, apply its declaration under Edit.
        </Notice>
      )}
      {!isRemoved && view === "occurrences" && <Warnings automation={automation} />}
      {(view === "backfill" || (view === "occurrences" && remaining(automation.backfill) > 0)) && (
        <Progress automation={automation} />
      )}
      {view === "backfill" && <Problem error={error} />}
      {view === "backfill" && <Backfill automation={automation} />}
      {view === "occurrences" && (
        <Occurrences automationKey={key} place={route} onPlace={onPlace} />
      )}
      {view === "upcoming" && <Upcoming automationKey={key} />}
      {view === "state" && <State automationKey={key} />}
      {view === "edit" && (
        <Editor
          automationKey={key}
          onApplied={(applied) => applied.key === key || onRoute({ view, key: applied.key })}
        />
      )}
    </div>
  );
}
