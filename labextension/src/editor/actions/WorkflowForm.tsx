import { SLOW_MS, useQuery } from "../../api/hooks";
import { Outline } from "../../graph/Outline";
import { textAt } from "../document";
import { named, Section, SelectField, useForm } from "../fields";
import { InputFields } from "../InputFields";
import { specsOfWorkflow } from "../specs";
import {
  type ActionFormProps,
  ExecutorField,
  ReleaseField,
  StrictField,
  TimeoutField,
} from "./shared";

const CHOICE = ["action", "workflow"];

export function WorkflowForm({ targets, children }: ActionFormProps) {
  const { rule, edit } = useForm();
  const key = textAt(rule, ...CHOICE, "key");
  const version = textAt(rule, ...CHOICE, "version") || null;
  const described = useQuery("describe_workflow", key ? { key, version } : null, SLOW_MS);
  const workflow = described.data?.key === key ? described.data : undefined;
  const highest = `The highest${workflow?.isDefault ? ` (${workflow.version})` : ""}`;
  return (
    <>
      <div class="ja-fields">
        <ReleaseField
          label="Workflow"
          path={[...CHOICE, "key"]}
          names={targets?.workflows}
          remedy="Publish one in the dashboard’s Library."
          onChange={(next) => edit([CHOICE, { key: next }])}
        />
        <SelectField
          label="Version"
          path={[...CHOICE, "version"]}
          choices={{ "": highest, ...named(workflow?.versions.toReversed() ?? []) }}
        />
        {children}
        <InputFields specs={workflow && specsOfWorkflow(workflow.inputs)} />
      </div>
      <Section
        title="Steps and timeout"
        paths={["timeoutSeconds", "executor", "strict"].map((name) => ["action", name])}
      >
        {workflow && <Outline steps={workflow.steps} />}
        <TimeoutField />
        <ExecutorField />
        <StrictField />
      </Section>
    </>
  );
}
