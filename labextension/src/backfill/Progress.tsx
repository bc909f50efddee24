import { useHost, useTask } from "../api/hooks";
import type { AutomationDetail, BackfillProgress, Occurrence } from "../api/operations";
import { textAt } from "../editor/document";
import { Button, Notice, Problem } from "../ui/controls";
import { counted, moment, slotTime } from "../ui/format";
import { STATUSES, StatusBadge } from "../ui/status";

export function remaining(backfill: BackfillProgress | null): number {
  return (backfill?.counts.queued ?? 0) + (backfill?.counts.running ?? 0);
}

const STANDING: Record<AutomationDetail["effectiveStatus"], [title: string, hold?: string]> = {
  active: ["Backfill under way"],
  completed: ["Backfill under way"],
  paused: ["Backfill paused", "The rest starts when you resume the automation."],
  dependency_blocked: ["Backfill held", "The rest starts once the automation is repaired."],
  source_disabled: ["Backfill held", "The rest cannot start while the automation is disabled."],
  removed: ["Backfill ending"],
};

/** Of the latest backfill. */
export function Progress({ automation }: { automation: AutomationDetail }) {
  const { key, backfill, definition } = automation;
  const { connection } = useHost();
  const task = useTask();
  if (!backfill) return null;
  const { counts, total } = backfill;
  const zone = textAt(definition, "automation", "trigger", "timezone") || undefined;
  const ended = total - remaining(backfill);
  const [title, hold] = STANDING[counts.queued ? automation.effectiveStatus : "active"];
  const statuses = Object.keys(STATUSES) as Array<Occurrence["status"]>;
  const cancel = () => task.perform(() => connection.call("cancel_backfill", { key }));
  return (
    <section class="ja-stack ja-card ja-narrow" aria-label="Backfill progress">
      <div class="ja-row">
        <h3>{ended < total ? title : "Last backfill"}</h3>
        <span class="ja-muted">
          {moment(backfill.fromMs, zone)} to {slotTime(backfill.toMs, zone)}
        </span>
      </div>
      {ended < total && (
        <div class="ja-row">
          <progress class="ja-grow" aria-label="Slots ended" value={ended} max={total} />
          {ended.toLocaleString()} of {total.toLocaleString()}
          <Button icon="barred" disabled={task.isBusy || !counts.queued} onClick={cancel}>
            Cancel the rest
          </Button>
        </div>
      )}
      {hold && <p>{hold}</p>}
      <ul class="ja-row ja-counts">
        {statuses
          .filter((status) => counts[status])
          .map((status) => (
            <li key={status}>
              <StatusBadge status={status} /> <strong>{counts[status]?.toLocaleString()}</strong>
            </li>
          ))}
      </ul>
      {backfill.withFailedChecks > 0 && (
        <Notice tone="warning">{counted(backfill.withFailedChecks, "run")} failed a check.</Notice>
      )}
      <Problem error={task.error} />
    </section>
  );
}
