import { useRef } from "preact/hooks";
import { CALM_MS, SLOW_MS, useDebounced, useHost, useQuery, useTask } from "../../api/hooks";
import { Outline } from "../../graph/Outline";
import { Button, Notice, Problem } from "../../ui/controls";
import { draftName } from "../../workflow/drafts";
import { textAt, valueAt } from "../document";
import { Field, named, Section, Select, SelectField, TextField, useForm } from "../fields";
import { InputFields } from "../InputFields";
import { ProjectSection } from "../project/ProjectSection";
import { specsOfWorkflow } from "../specs";
import { AlreadyScheduled } from "./AlreadyScheduled";
import {
  type ActionFormProps,
  ExecutorField,
  ReleaseField,
  StrictField,
  TimeoutField,
} from "./shared";

const CHOICE = ["action", "workflow"];
const WAYS = { path: "As saved", key: "As published" };

export function WorkflowForm({ targets, isNew, children }: ActionFormProps) {
  const { rule, edit } = useForm();
  const way = valueAt(rule, [...CHOICE, "key"]) == null ? "path" : "key";
  // Kept while the other way is tried, so that coming back loses nothing.
  const tried = useRef<Record<string, unknown>>({}).current;
  tried[way] = valueAt(rule, CHOICE);

  const path = useDebounced(textAt(rule, ...CHOICE, "path"), 300);
  const inspected = useQuery("inspect_workflow", path && way === "path" ? { path } : null, CALM_MS);
  const saved = !inspected.error && inspected.data?.steps.length ? inspected.data : undefined;
  const key = textAt(rule, ...CHOICE, "key");
  const version = textAt(rule, ...CHOICE, "version") || null;
  const described = useQuery("describe_workflow", key ? { key, version } : null, SLOW_MS);
  const published = described.data?.key === key ? described.data : undefined;
  const highest = `The highest${published?.isDefault ? ` (${published.version})` : ""}`;
  const workflow = saved ?? published;
  const nearby = useQuery("inspect_notebook", saved ? { path: saved.path } : null, SLOW_MS);
  return (
    <>
      <div class="ja-fields">
        {way === "path" ? (
          <TextField
            wide
            label="Manifest"
            path={[...CHOICE, "path"]}
            saysOf={CHOICE}
            placeholder="Choose or type a path"
            suggestions={targets?.manifests ?? []}
            onChange={(next) => edit([[...CHOICE, "path"], next])}
          />
        ) : (
          <>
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
              choices={{ "": highest, ...named(published?.versions.toReversed() ?? []) }}
            />
          </>
        )}
        <Field label="Run it">
          {(wiring) => (
            <Select
              {...wiring}
              choices={WAYS}
              value={way}
              onChange={(next) => edit([CHOICE, tried[next] ?? { [next]: "" }])}
            />
          )}
        </Field>
        {way === "path" ? <ToTheSteps /> : <div />}
        {isNew && saved && inspected.isCurrent && <AlreadyScheduled path={path} noun="workflow" />}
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
      <ProjectSection
        at={["action"]}
        nearby={nearby.error ? undefined : nearby.data}
        automationKey={isNew ? undefined : textAt(rule, "key")}
      />
    </>
  );
}

function ToTheSteps() {
  const { rule, edit, showSteps } = useForm();
  const { connection, memory } = useHost();
  const task = useTask();
  const path = textAt(rule, ...CHOICE, "path");
  const show = () =>
    task.perform(async () => {
      if (!path) edit([[...CHOICE, "path"], (await connection.call("suggest_steps", {})).path]);
      showSteps?.();
    });
  return (
    <>
      <div class="ja-beside-field">
        <Button icon={path ? "edit" : "plus"} onClick={show}>
          {path ? "Edit the steps" : "New workflow"}
        </Button>
      </div>
      {(task.error || memory.get(draftName(path)) !== undefined) && (
        <div class="ja-wide">
          {task.error ? (
            <Problem error={task.error} />
          ) : (
            <Notice tone="warning">Its steps have unsaved changes, which runs do not see.</Notice>
          )}
        </div>
      )}
    </>
  );
}
