import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { hasCode } from "../api/connection";
import { useHost, useTask } from "../api/hooks";
import type { AutomationSummary } from "../api/operations";
import { textAt } from "../editor/document";
import { Button, Notice, Problem } from "../ui/controls";
import type { IconName } from "../ui/Icon";
import { notOpenedText } from "../ui/parts";
import { Removal } from "./Removal";

const ABOUT_TRYING =
  "A rehearsal: the code runs, but no message is sent, no chain starts and no state is saved.";

export function nameOf({ title, key }: AutomationSummary): string {
  return title ?? key;
}

/** An automation's buttons, and below them whatever it or they have to say. */
export function Controls(props: {
  automation: AutomationSummary;
  /** Icons alone, for a row of the list. */
  isCompact?: boolean;
  onRun?(occurrenceId: string): void;
  onInspect(occurrenceId: string): void;
  onEdit?(): void;
  onRemoved(): void;
}) {
  const { automation, isCompact } = props;
  const { key, attention, effectiveStatus, statusMessage } = automation;
  const { connection, open, saveBeforeRun } = useHost();
  const task = useTask();
  const [removal, setRemoval] = useState<"unasked" | "asked" | "declined">("unasked");
  const guard = { key, expectedActivationId: automation.activationId };
  const isPaused = effectiveStatus === "paused";
  const isOwn = !automation.source.pack;
  const isDisabled = effectiveStatus === "source_disabled"; // If no longer listed, it can go.

  // A refusal was about the automation as it was then.
  useEffect(() => {
    if (effectiveStatus === "active") task.dismiss();
  }, [automation.revisionId, effectiveStatus]);
  const isSaidAlready =
    effectiveStatus === "dependency_blocked" && hasCode(task.error, "dependency_unavailable");

  const run = (rehearsal?: true) =>
    task.perform(async () => {
      const path = textAt(automation.definition, "automation", "action", "path");
      if (path && (await saveBeforeRun?.(path)) === false) return;
      const { occurrence } = await connection.call("run", { key, rehearsal });
      props.onRun?.(occurrence.occurrenceId);
    });
  const toggle = () => task.perform(() => connection.call(isPaused ? "resume" : "pause", guard));
  const acknowledge = (acknowledgeOccurrenceId: string) =>
    task.perform(() => connection.call("resume", { ...guard, acknowledgeOccurrenceId }));
  const remove = (cancelRunning: boolean) =>
    task.perform(async () => {
      await connection.call("remove", { ...guard, cancelRunning });
      props.onRemoved();
    });

  const hasPrompt = textAt(automation.definition, "automation", "action", "type") === "prompt.run";
  const openPrompt = () =>
    task.perform(async () => {
      const { prompt } = await connection.call("get", { key });
      if (!prompt) throw new Error("You may not read this workspace’s files.");
      if (!open(prompt.path)) throw new Error(notOpenedText(prompt.path));
    });

  function button(verb: string, icon: IconName, onClick: () => void, takesFocus = false) {
    const label = isCompact ? `${verb} ${nameOf(automation)}` : undefined;
    const disabled = task.isBusy || (attention !== null && ["Run", "Try", "Resume"].includes(verb));
    const hint = verb === "Try" ? ABOUT_TRYING : undefined;
    return (
      <Button {...{ icon, label, hint, onClick, takesFocus, disabled }}>
        {!isCompact && verb}
      </Button>
    );
  }

  let notice: ComponentChildren = null;
  if (removal === "asked") {
    notice = (
      <Removal
        automationKey={key}
        name={nameOf(automation)}
        seemsRunning={automation.lastOccurrence?.status === "running"}
        isBusy={task.isBusy}
        onRemove={remove}
        onKeep={() => setRemoval("declined")}
      />
    );
  } else if (attention) {
    const actions = (
      <>
        <Button onClick={() => props.onInspect(attention.occurrenceId)}>Inspect</Button>
        <Button onClick={() => acknowledge(attention.occurrenceId)}>Acknowledge and resume</Button>
      </>
    );
    notice = (
      <Notice tone="warning" actions={actions}>
        Nobody knows how one occurrence ended. Check what it did before you resume.
      </Notice>
    );
  } else if (statusMessage && !(isPaused && isCompact)) {
    notice = <Notice tone={isPaused || isDisabled ? "info" : "error"}>{statusMessage}</Notice>;
  }

  if (effectiveStatus === "removed") return null;
  return (
    <>
      <div class="ja-row ja-controls">
        {button("Run", "play", () => run())}
        {button("Try", "flask", () => run(true))}
        {isPaused ? button("Resume", "resume", toggle) : button("Pause", "pause", toggle)}
        {hasPrompt && button("Prompt", "page", openPrompt)}
        {isOwn && props.onEdit && button("Edit", "edit", props.onEdit)}
        {(isOwn || isDisabled) &&
          button("Remove", "bin", () => setRemoval("asked"), removal === "declined")}
      </div>
      {(notice || task.error) && (
        <div class="ja-stack ja-wide">
          {notice}
          <Problem error={isSaidAlready ? undefined : task.error}>
            <Button onClick={task.dismiss}>Dismiss</Button>
          </Problem>
        </div>
      )}
    </>
  );
}
