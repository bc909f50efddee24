/** An occurrence's buttons. The server says which apply. */
import { useState } from "preact/hooks";
import { useHost, useTask } from "../api/hooks";
import { isSame, type JsonObject } from "../api/json";
import { valueAt } from "../editor/document";
import { Button, Notice, Problem } from "../ui/controls";
import { isFailure, isUnfinished } from "../ui/status";
import { useSavedSources } from "../workflow/useSavedSources";
import { type Detailed, FileButtons } from "./Execution";
import { EditSource, isFrozen } from "./Source";
import { isSlot } from "./words";

/** What was asked for, while it waits on the news that it would not run the edited files. */
interface Doubt {
  warnings: string[];
  verb: string;
  start(): Promise<unknown>;
}

export function Actions(props: {
  occurrence: Detailed;
  /** The button that has the focus is about to go. */
  onLeave(): void;
  onShowNew(occurrenceId: string): void;
  onCompare(): void;
}) {
  const { occurrence } = props;
  const { key, occurrenceId, actions, cancelRequested, event, inputs, oneOffInputs } = occurrence;
  const { definition, rehearsal, retryAtMs, steps, target } = occurrence;
  const ids = { key, occurrenceId };
  const { connection, saveBeforeRun } = useHost();
  const task = useTask();
  const { settleWorkflow, question } = useSavedSources();
  const [doubt, setDoubt] = useState<Doubt | null>(null);

  const canRetry = actions.includes("retry_occurrence");
  const canRun = actions.includes("run") && !occurrence.skippedEvents.length;
  const declared = valueAt(definition, ["automation", "action", "inputs"]);
  const hasOwnInputs = Object.keys(inputs).some((n) => !isSame(inputs[n], valueAt(declared, [n])));
  const failedSteps = steps.filter(isFailure);
  const from = failedSteps.length === 1 ? ` from ${failedSteps[0]?.id}` : "";
  const verb = rehearsal ? "Try" : "Run";

  const ifCurrent = (asked: Omit<Doubt, "warnings">) =>
    task.perform(async () => {
      setDoubt(null);
      if (target?.type === "notebook" && (await saveBeforeRun?.(target.path)) === false) return;
      if (target?.type === "workflow" && target.path && !(await settleWorkflow(target.path)))
        return;
      // It is only advice, so a failure to get it stops nothing.
      const source = isFrozen(target)
        ? await connection.call("get_source", ids).catch(() => null)
        : null;
      if (source?.warnings.length) setDoubt({ ...asked, warnings: source.warnings });
      else await asked.start();
    });

  async function retry() {
    props.onLeave();
    await connection.call("retry_occurrence", ids);
  }
  async function run(once: JsonObject | null) {
    const request = { key, inputs: once, eventFields: event?.fields, rehearsal };
    props.onShowNew((await connection.call("run", request)).occurrence.occurrenceId);
  }
  function cancel() {
    props.onLeave();
    void task.perform(() => connection.call("cancel", ids));
  }
  function settle(start?: Doubt["start"]) {
    props.onLeave();
    setDoubt(null);
    if (start) void task.perform(start);
  }

  const hasFailed = isFailure(occurrence) || retryAtMs !== null;
  return (
    <>
      <div class="ja-row">
        {hasFailed && <EditSource executed={occurrence} ids={ids} />}
        {!steps.length && <FileButtons executed={occurrence} />}
        {canRetry && (
          <Button
            icon="retry"
            disabled={task.isBusy}
            onClick={() => ifCurrent({ verb: "Retry", start: retry })}
          >
            {retryAtMs === null ? `Retry${from}` : "Retry now"}
          </Button>
        )}
        {canRun && (
          <Button
            icon={rehearsal ? "flask" : "play"}
            disabled={task.isBusy}
            onClick={() => ifCurrent({ verb, start: () => run(oneOffInputs) })}
          >
            {/* A new run does not get a past slot's date, so it is not that one "again". */}
            {verb} {isSlot(occurrence) ? "now" : "again"}
          </Button>
        )}
        {canRun && !canRetry && hasOwnInputs && !event && !oneOffInputs && (
          <Button
            disabled={task.isBusy}
            onClick={() => ifCurrent({ verb, start: () => run(inputs) })}
          >
            {verb} with these inputs
          </Button>
        )}
        {target && !isUnfinished(occurrence) && <Button onClick={props.onCompare}>Compare</Button>}
        {actions.includes("cancel") && (
          <Button icon="barred" disabled={task.isBusy || cancelRequested} onClick={cancel}>
            {cancelRequested ? "Cancelling…" : "Cancel"}
          </Button>
        )}
      </div>
      {question}
      {doubt && (
        <Notice tone="warning">
          {doubt.warnings.join("\n")}
          <div class="ja-row ja-choices">
            <Button onClick={() => settle(doubt.start)}>{doubt.verb} without the changes</Button>
            <Button takesFocus onClick={() => settle()}>
              Not now
            </Button>
          </div>
        </Notice>
      )}
      <Problem error={task.error} />
    </>
  );
}
