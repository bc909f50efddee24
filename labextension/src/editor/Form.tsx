import type { FunctionComponent } from "preact";
import { useRef } from "preact/hooks";
import { SLOW_MS, useQuery } from "../api/hooks";
import { Switcher } from "../ui/controls";
import { type ActionType, KINDS, typeOf } from "./actions/kinds";
import { NotebookForm } from "./actions/NotebookForm";
import { OtherForm } from "./actions/OtherForm";
import { PromptForm } from "./actions/PromptForm";
import type { ActionFormProps } from "./actions/shared";
import { ToolForm } from "./actions/ToolForm";
import { WorkflowForm } from "./actions/WorkflowForm";
import { CheckFields } from "./checks/CheckFields";
import { checksOf } from "./checks/declared";
import { textAt } from "./document";
import { Section, TextField, useForm } from "./fields";
import { HoldFields } from "./HoldFields";
import { Lifetime } from "./Lifetime";
import { NotifyFields } from "./NotifyFields";
import { PolicyFields } from "./PolicyFields";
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
  const checks = checksOf(rule).length;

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
      <HoldFields />
      <Section
        title={`Policies and checks${checks ? ` (${checks})` : ""}`}
        paths={[["policy"], ["checks"]]}
      >
        <PolicyFields />
        <CheckFields isNew={isNew} />
      </Section>
      <NotifyFields />
    </div>
  );
}
