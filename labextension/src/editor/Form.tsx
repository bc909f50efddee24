import type { FunctionComponent } from "preact";
import { useRef } from "preact/hooks";
import { SLOW_MS, useQuery } from "../api/hooks";
import { RETRY_DELAY } from "../api/operations";
import { Switcher } from "../ui/controls";
import { type ActionType, KINDS, typeOf } from "./actions/kinds";
import { NotebookForm } from "./actions/NotebookForm";
import { OtherForm } from "./actions/OtherForm";
import { PromptForm } from "./actions/PromptForm";
import type { ActionFormProps } from "./actions/shared";
import { ToolForm } from "./actions/ToolForm";
import { WorkflowForm } from "./actions/WorkflowForm";
import { isScheduled, textAt, valueAt } from "./document";
import { Section, SelectField, TextField, useForm } from "./fields";
import { Lifetime } from "./Lifetime";
import { NotifyFields } from "./NotifyFields";
import { TriggerFields } from "./TriggerFields";

const FORMS: Record<ActionType, FunctionComponent<ActionFormProps>> = {
  "notebook.run": NotebookForm,
  "workflow.start": WorkflowForm,
  "user_tool.run": ToolForm,
  "prompt.run": PromptForm,
};
const NAMES = Object.fromEntries(Object.entries(KINDS).map(([type, { name }]) => [type, name]));

/** `wasManual` if the stored automation runs only on request, and so may get its first schedule here. */
export function Form({ isNew, wasManual }: { isNew: boolean; wasManual: boolean }) {
  const { rule, edit } = useForm();
  const targets = useQuery("list_targets", {}, SLOW_MS).data;
  const type = typeOf(rule.action);
  const ActionForm = type ? FORMS[type] : OtherForm;
  // Kept while another type of action is tried, so that coming back loses nothing.
  const tried = useRef<Record<string, unknown>>({}).current;
  if (type) tried[type] = rule.action;

  function choose(next: ActionType) {
    if (next !== type) edit([["action"], tried[next] ?? { type: next, ...KINDS[next].blank }]);
  }

  return (
    <div class="ja-form">
      <Switcher
        label="What to run"
        kind="segments"
        choices={NAMES as Record<ActionType, string>}
        value={type as ActionType}
        onChange={choose}
      />
      <ActionForm targets={targets} isNew={isNew}>
        <TextField label="Title" path={["title"]} placeholder="Optional" />
        <TextField label="Key" path={["key"]} readOnly={!isNew} />
        <h3 class="ja-wide">Trigger</h3>
        <TriggerFields />
        {(isNew || wasManual) && textAt(rule, "trigger", "type") !== "manual" && <Lifetime />}
      </ActionForm>
      <PolicyFields />
      <NotifyFields />
    </div>
  );
}

function PolicyFields() {
  const { rule } = useForm();
  return (
    <Section title="Policies" paths={[["policy"]]}>
      <SelectField
        label="If it is still running"
        path={["policy", "overlap"]}
        choices={{ skip: "Skip the next", queue: "Queue the next" }}
      />
      {isScheduled(rule) && (
        <SelectField
          label="If slots were missed"
          path={["policy", "misfire"]}
          choices={{ once: "Run the latest", skip: "Skip them all" }}
        />
      )}
      <TextField whole label="Attempts" path={["policy", "retry", "attempts"]} placeholder="1" />
      {valueAt(rule, ["policy", "retry"]) !== undefined && (
        <TextField
          label="First retry after"
          path={["policy", "retry", "delay"]}
          placeholder={RETRY_DELAY}
        />
      )}
      <SelectField
        label="If the outcome is unknown"
        path={["policy", "onUnknownOutcome"]}
        choices={{
          ...(typeOf(rule.action) === "workflow.start" && { "": "Pause if it was a tool’s" }),
          continue: "Continue",
          pause: "Pause",
        }}
      />
      <TextField
        whole
        label="Pause after failures"
        path={["policy", "pauseAfterFailures"]}
        placeholder="Never"
      />
      <TextField whole label="Outputs to keep" path={["policy", "keep", "count"]} />
      <TextField label="Keep them for" path={["policy", "keep", "age"]} placeholder="Such as 30d" />
    </Section>
  );
}
