import { useHost, useTask } from "../api/hooks";
import type { SkippedEvent } from "../api/operations";
import { Button, Problem } from "../ui/controls";
import { counted } from "../ui/format";
import { Part } from "../ui/parts";
import { StatusBadge } from "../ui/status";
import type { Detailed } from "./Execution";
import { fieldsText } from "./words";

/** Each can be run after all, with its own fields. */
export function SkippedEvents(props: {
  occurrence: Detailed;
  onShowNew(occurrenceId: string): void;
}) {
  const { key, actions, skipped, skippedEvents } = props.occurrence;
  const { connection } = useHost();
  const task = useTask();
  const canRun = actions.includes("run");
  const notRun = skippedEvents.filter((each) => !each.occurrenceId);
  const notKept = (skipped?.count ?? 0) - skippedEvents.length;
  const run = (events: SkippedEvent[]) =>
    task.perform(async () => {
      for (const { fields } of events) await connection.call("run", { key, eventFields: fields });
    });

  return (
    <Part title="Skipped events">
      <ul class="ja-events" aria-label="Skipped events">
        {skippedEvents.map((each, index) => {
          const { occurrenceId, status } = each;
          const text = fieldsText(each) || each.name;
          return (
            <li key={index} class="ja-row">
              <span class="ja-grow">{text}</span>
              {occurrenceId && status && (
                <Button hint="Show that run" onClick={() => props.onShowNew(occurrenceId)}>
                  <StatusBadge status={status} />
                </Button>
              )}
              {canRun && (
                <Button
                  icon="play"
                  label={`Run for ${text}`}
                  disabled={task.isBusy}
                  onClick={() => run([each])}
                >
                  Run
                </Button>
              )}
            </li>
          );
        })}
      </ul>
      {notKept > 0 && <p class="ja-muted">{counted(notKept, "other event")}: no fields kept.</p>}
      {canRun && skippedEvents.length > 1 && (
        <div class="ja-row">
          <Button disabled={task.isBusy || !notRun.length} onClick={() => run(notRun)}>
            Run all that have not run
          </Button>
        </div>
      )}
      <Problem error={task.error} />
    </Part>
  );
}
