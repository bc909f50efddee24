import { CALM_MS, useDebounced, useQuery } from "../../api/hooks";
import { type Edit, textAt } from "../document";
import { Section, SelectField, TextField, useForm } from "../fields";
import { InputFields } from "../InputFields";
import { ProjectSection } from "../project/ProjectSection";
import { specOfParameter } from "../specs";
import { AlreadyScheduled } from "./AlreadyScheduled";
import {
  type ActionFormProps,
  ExecutorField,
  FormatsField,
  StrictField,
  TimeoutField,
} from "./shared";

const NO_ENVIRONMENT: Edit = [["action", "environment"], undefined];

export function NotebookForm({ targets, isNew, children }: ActionFormProps) {
  const { rule, edit } = useForm();
  const path = useDebounced(textAt(rule, "action", "path"), 300);
  // Asked again and again, so that a parameter appears soon after its notebook is saved.
  const inspected = useQuery("inspect_notebook", path ? { path } : null, CALM_MS);
  const notebook = inspected.error ? undefined : inspected.data;
  const kernels = Object.fromEntries(targets?.kernels.map((k) => [k.name, k.displayName]) ?? []);
  const usual = `The notebook’s${notebook ? ` (${notebook.kernel})` : ""}`;
  const environment = textAt(rule, "action", "environment");
  return (
    <>
      <div class="ja-fields">
        <TextField
          wide
          label="Notebook"
          path={["action", "path"]}
          placeholder="Choose or type a path"
          suggestions={targets?.notebooks ?? []}
          onChange={(next) => edit([["action", "path"], next])}
        />
        {isNew && notebook && inspected.isCurrent && <AlreadyScheduled path={path} />}
        {children}
        <InputFields specs={notebook?.parameters.map(specOfParameter)}>
          To set variables from here, assign them in a cell and tag it <code>parameters</code>.
        </InputFields>
      </div>
      <Section
        title="Kernel and output"
        paths={["kernel", "timeoutSeconds", "executor", "formats", "strict"].map((name) => [
          "action",
          name,
        ])}
      >
        <SelectField
          label="Kernel"
          path={["action", "kernel"]}
          choices={{ "": environment ? `The environment’s (${environment})` : usual, ...kernels }}
          help={environment && "A kernel takes the environment’s place."}
          onChange={(name) =>
            edit([["action", "kernel"], name || undefined], ...(name ? [NO_ENVIRONMENT] : []))
          }
        />
        <TimeoutField />
        <ExecutorField />
        <FormatsField />
        <StrictField />
      </Section>
      <ProjectSection
        at={["action"]}
        nearby={notebook}
        automationKey={isNew ? undefined : textAt(rule, "key")}
      />
    </>
  );
}
