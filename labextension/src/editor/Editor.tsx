import { useEffect, useMemo, useRef } from "preact/hooks";
import { ONCE, useDebounced, useQuery, useRemembered, useWarmUp } from "../api/hooks";
import type { Preview } from "../api/operations";
import { Button, Code, Loading, Notice, Problem } from "../ui/controls";
import { counted } from "../ui/format";
import { Upcoming } from "../upcoming/Upcoming";
import { StepsEditor } from "../workflow/StepsEditor";
import { ruleOf, textAt, valueAt } from "./document";
import { Form } from "./Form";
import { FaultsContext, stillTrue } from "./faults";
import { FormContext } from "./fields";
import { Review } from "./Review";
import { SampleEvent } from "./SampleEvent";
import { type EditorProps, useEditing } from "./useEditing";
import { YamlPane } from "./YamlPane";

const SETTLE_MS = 400; // A preview starts a process on the server.

export function Editor(props: EditorProps) {
  const editing = useEditing(props);
  const { draft, base, pending, task } = editing;
  const hasReviewed = useRef(false);
  const manifest = textAt(draft && ruleOf(draft.text), "action", "workflow", "path");
  const [isAtSteps, setAtSteps] = useRemembered(
    `at steps ${props.automationKey ?? props.path}`,
    false,
  );
  const showsSteps = isAtSteps && manifest !== "";
  hasReviewed.current ||= pending !== null || showsSteps;

  if (editing.startError) {
    return (
      <Problem error={editing.startError}>
        <Button onClick={editing.restart}>Try again</Button>
      </Problem>
    );
  }
  if (!draft) return <Loading />;
  if (showsSteps) {
    return (
      <div class="ja-stack">
        <div class="ja-row">
          <h3 class="ja-step-title">Steps of {manifest}</h3>
          <Button icon="left" takesFocus onClick={() => setAtSteps(false)}>
            Back to the automation
          </Button>
        </div>
        <StepsEditor
          key={manifest}
          subject={{ path: manifest }}
          automationKey={props.automationKey}
        />
      </div>
    );
  }
  if (base?.pack && props.automationKey) {
    return (
      <div class="ja-stack ja-narrow">
        <Notice tone="info">
          This belongs to the pack {base.pack}. To change it, edit its file there and import the
          pack again.
        </Notice>
        <Code>{base.text}</Code>
        {manifest && (
          <div class="ja-row">
            <Button icon="edit" onClick={() => setAtSteps(true)}>
              Edit the steps
            </Button>
          </div>
        )}
      </div>
    );
  }
  if (pending) {
    return (
      <div class="ja-stack">
        <Review
          key={pending.theirs?.contentHash}
          pending={pending}
          mine={{ text: draft.text, prompt: editing.changedPrompt ?? base?.prompt }}
          base={base}
          isBusy={task.isBusy}
          onApply={editing.apply}
          onMerge={editing.merge}
          onBack={editing.back}
        />
        <Problem error={task.error} />
      </div>
    );
  }
  return (
    <Drafting
      editing={editing}
      text={draft.text}
      takesFocus={hasReviewed.current || editing.starts > 0}
      onValidity={props.onValidity}
      showSteps={() => setAtSteps(true)}
    />
  );
}

function Drafting(props: {
  editing: ReturnType<typeof useEditing>;
  text: string;
  takesFocus: boolean;
  onValidity?(isValid: boolean): void;
  showSteps(): void;
}) {
  const { editing, text, onValidity, showSteps } = props;
  const { base, applied, task, faults, edit, writePrompt } = editing;
  const rule = useMemo(() => ruleOf(text), [text]);
  const stored = useMemo(() => base && ruleOf(base.text), [base]);
  const settled = useDebounced(text, SETTLE_MS);
  const prompt = useDebounced(editing.changedPrompt, SETTLE_MS);
  const asked = { definitionYaml: settled, prompt, count: 1 };
  // The verdict is asked for afresh when the target goes or comes back.
  const isSteady = useDebounced(editing.blocked, SETTLE_MS) === editing.blocked;
  const preview = useQuery("preview", isSteady ? asked : null, ONCE);
  const isSettled =
    isSteady && preview.isCurrent && settled === text && prompt === editing.changedPrompt;
  const isChecked = isSettled && !preview.error;
  // Nobody wants to be told off for a form that they have not begun.
  const isBlank = valueAt(rule, ["action", "path"]) === "" && !editing.isDirty && !task.error;
  const checked = useRef(settled);
  if (preview.isCurrent) checked.current = settled;
  const diagnostics = isBlank ? [] : stillTrue(preview.data?.diagnostics, checked.current, text);
  const errors = diagnostics.filter((each) => each.severity === "error").length + faults.count;
  const isValid = isChecked && preview.data?.valid === true && !faults.count;

  // Not at each edit, since every value of a variable would get processes of its own.
  const firstValid = useRef<Preview["definition"] | undefined>(undefined);
  if (isValid) firstValid.current ??= preview.data?.definition;
  useWarmUp(firstValid.current);

  useEffect(() => {
    if (isChecked) onValidity?.(isValid);
  }, [isChecked, isValid, onValidity]);

  return (
    <div>
      <div class="ja-columns">
        {rule ? (
          <FormContext.Provider
            value={{
              section: "automation",
              rule,
              diagnostics,
              edit,
              showSteps,
              writePrompt,
              prompt: editing.draft?.prompt ?? "",
            }}
          >
            <FaultsContext.Provider value={faults}>
              <Form
                key={editing.starts}
                isNew={!base}
                wasManual={textAt(stored, "trigger", "type") === "manual"}
              />
            </FaultsContext.Provider>
          </FormContext.Provider>
        ) : (
          <Notice tone="info">The form returns once the YAML can be read.</Notice>
        )}
        <div class="ja-stack">
          {rule && textAt(rule, "trigger", "type") === "event" ? (
            <SampleEvent rule={rule} draft={asked} />
          ) : (
            <Upcoming declaration={settled} count={5} isQuiet />
          )}
          <YamlPane text={text} diagnostics={diagnostics} onChange={editing.write} />
        </div>
      </div>
      <div class="ja-footer ja-stack">
        <Problem error={task.error ?? preview.error} />
        {editing.question}
        {editing.compare && (
          <Notice tone="warning" actions={<Button onClick={editing.compare}>Compare</Button>}>
            This automation has changed since you began to edit it.
          </Notice>
        )}
        {applied && (
          <Notice tone="good">
            {applied.changed ? "Applied." : "Nothing differed."} {applied.key} is{" "}
            {applied.effectiveStatus}.
          </Notice>
        )}
        <div class="ja-row">
          <Button
            key={editing.starts}
            kind="primary"
            takesFocus={props.takesFocus}
            disabled={task.isBusy}
            onClick={() => faults.check() && (base ? editing.review() : editing.apply(null))}
          >
            {base ? "Review changes" : "Create"}
          </Button>
          {editing.isDirty && <Button onClick={editing.restart}>Discard changes</Button>}
          <span class="ja-muted ja-verdict" role="status">
            {!isSettled ? "Checking…" : isValid ? "Valid" : errors ? counted(errors, "error") : ""}
          </span>
        </div>
      </div>
    </div>
  );
}
