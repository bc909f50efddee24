import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { hasCode } from "../api/connection";
import { useHost, useTask } from "../api/hooks";
import type { JsonObject } from "../api/json";
import type { AutomationSummary } from "../api/operations";
import { namesAt, textAt, valueAt } from "../editor/document";
import { Button, Notice, Problem } from "../ui/controls";
import type { IconName } from "../ui/Icon";
import { notOpenedText } from "../ui/parts";
import { useSavedSources } from "../workflow/useSavedSources";
import { nameOf } from "./names";
import { Removal } from "./Removal";
import { ABOUT_TRYING, RunForm } from "./RunForm";
import { inFormsTerms, isAboutInputs } from "./runInputs";

const HINTS: Record<string, string> = {
  Try: ABOUT_TRYING,
  "Run with…": "Run or try it once with other inputs.",
};

/** What is being asked below the buttons, or which button asked last. */
type Question =
  | { about: "removal" }
  | { about: "inputs"; opener: string; isNeeded: boolean }
  | { about: "nothing"; opener?: string };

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
  const sources = useSavedSources();
  const [question, setQuestion] = useState<Question>({ about: "nothing" });
  const action = valueAt(automation.definition, ["automation", "action"]);
  const guard = { key, expectedActivationId: automation.activationId };
  const isPaused = effectiveStatus === "paused";
  const isOwn = !automation.source.pack;
  const isDisabled = effectiveStatus === "source_disabled"; // If no longer listed, it can go.

  // A refusal was about the automation as it was then.
  useEffect(() => {
    if (effectiveStatus === "active" || effectiveStatus === "completed") task.dismiss();
  }, [automation.revisionId, effectiveStatus]);
  const isSaidAlready =
    effectiveStatus === "dependency_blocked" && hasCode(task.error, "dependency_unavailable");
  const problem = question.about === "inputs" ? inFormsTerms(task.error) : task.error;

  function ask(next: Question) {
    task.dismiss();
    setQuestion(next);
  }

  async function start(rehearsal: boolean, inputs?: JsonObject) {
    const path = textAt(action, "path");
    if (path && (await saveBeforeRun?.(path)) === false) return;
    const manifest = textAt(action, "workflow", "path");
    if (manifest && !(await sources.settleWorkflow(manifest))) return;
    const { occurrence } = await connection.call("run", { key, rehearsal, inputs });
    if (question.about === "inputs") setQuestion({ about: "nothing", opener: question.opener });
    props.onRun?.(occurrence.occurrenceId);
  }

  const run = (verb: "Run" | "Try") =>
    task.perform(async () => {
      await start(verb === "Try").catch((error) => {
        if (!isAboutInputs(error) || !namesAt(action, "eventInputs").length) throw error;
        setQuestion({ about: "inputs", opener: verb, isNeeded: true });
      });
    });
  const toggle = () => task.perform(() => connection.call(isPaused ? "resume" : "pause", guard));
  const acknowledge = (acknowledgeOccurrenceId: string) =>
    task.perform(() => connection.call("resume", { ...guard, acknowledgeOccurrenceId }));
  const remove = (cancelRunning: boolean) =>
    task.perform(async () => {
      await connection.call("remove", { ...guard, cancelRunning });
      props.onRemoved();
    });

  const hasPrompt = textAt(action, "type") === "prompt.run";
  const openPrompt = () =>
    task.perform(async () => {
      const { prompt } = await connection.call("get", { key });
      if (!prompt) throw new Error("You may not read this workspace’s files.");
      if (!open(prompt.path)) throw new Error(notOpenedText(prompt.path));
    });

  function button(verb: string, icon: IconName, onClick: () => void) {
    const takesFocus = question.about === "nothing" && question.opener === verb;
    const label = isCompact ? `${verb} ${nameOf(automation)}` : undefined;
    const isHeld = attention !== null && ["Run", "Try", "Run with…", "Resume"].includes(verb);
    // They would ignore what is typed in the form.
    const isReplaced = question.about === "inputs" && ["Run", "Try"].includes(verb);
    const disabled = task.isBusy || isHeld || isReplaced;
    const hint = HINTS[verb];
    return (
      <Button {...{ icon, label, hint, onClick, takesFocus, disabled }}>
        {!isCompact && verb}
      </Button>
    );
  }

  let notice: ComponentChildren = null;
  if (question.about === "removal") {
    notice = (
      <Removal
        automationKey={key}
        name={nameOf(automation)}
        seemsRunning={automation.lastOccurrence?.status === "running"}
        isBusy={task.isBusy}
        onRemove={remove}
        onKeep={() => ask({ about: "nothing", opener: "Remove" })}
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
  } else if (automation.limitNotes.length > 0) {
    notice = <Notice tone="warning">{automation.limitNotes.join(" ")}</Notice>;
  }

  if (effectiveStatus === "removed") return null;
  return (
    <>
      <div class="ja-row ja-controls">
        {button("Run", "play", () => run("Run"))}
        {button("Try", "flask", () => run("Try"))}
        {!isCompact &&
          button("Run with…", "sliders", () =>
            ask({ about: "inputs", opener: "Run with…", isNeeded: false }),
          )}
        {isPaused ? button("Resume", "resume", toggle) : button("Pause", "pause", toggle)}
        {hasPrompt && button("Prompt", "page", openPrompt)}
        {isOwn && props.onEdit && button("Edit", "edit", props.onEdit)}
        {(isOwn || isDisabled) && button("Remove", "bin", () => ask({ about: "removal" }))}
      </div>
      {(notice || sources.question || task.error || question.about === "inputs") && (
        <div class="ja-stack ja-wide">
          {notice}
          {question.about === "inputs" && (
            <RunForm
              action={action}
              isNeeded={question.isNeeded}
              isRehearsal={question.opener === "Try"}
              isBusy={task.isBusy}
              onRun={(rehearsal, inputs) => task.perform(() => start(rehearsal, inputs))}
              onClose={() => ask({ about: "nothing", opener: question.opener })}
            />
          )}
          {sources.question}
          <Problem error={isSaidAlready ? undefined : problem}>
            <Button onClick={task.dismiss}>Dismiss</Button>
          </Problem>
        </div>
      )}
    </>
  );
}
