import type { ComponentChildren } from "preact";
import { SLOW_MS, useQuery } from "../../api/hooks";
import type { Targets } from "../../api/operations";
import { type Path, textAt, valueAt } from "../document";
import { CheckboxesField, Field, named, Select, SelectField, TextField, useForm } from "../fields";

export interface ActionFormProps {
  targets?: Targets;
  isNew: boolean;
  /** The fields that every automation has, to go between the target and its inputs. */
  children: ComponentChildren;
}

export function TimeoutField({ usual }: { usual?: number }) {
  const path = ["action", "timeoutSeconds"];
  return <TextField whole label="Timeout in seconds" path={path} placeholder={textAt(usual)} />;
}

/** Absent where there is nothing to choose. */
export function ExecutorField() {
  const executors = useQuery("status", {}, SLOW_MS).data?.executors ?? [];
  const path = ["action", "executor"];
  const chosen = textAt(useForm().rule, ...path);
  if (!executors.length && !chosen) return null;
  const choices = { "": "This server", ...named(executors) };
  return <SelectField wide label="Executor" path={path} choices={choices} />;
}

export function StrictField() {
  const { rule, edit } = useForm();
  const path = ["action", "strict"];
  const isStrict = valueAt(rule, path) === true;
  return (
    <Field wide label="If a shell command fails, or a widget shows an error" paths={[path]}>
      {(wiring) => (
        <Select
          {...wiring}
          choices={{ warn: "Warn, and go on", strict: "Fail the run (strict)" }}
          value={isStrict ? "strict" : "warn"}
          onChange={(choice) => edit([path, choice === "strict" || undefined])}
        />
      )}
    </Field>
  );
}

export function FormatsField() {
  const choices = { html: "HTML", report: "Report (HTML without code)", pdf: "PDF" };
  return <CheckboxesField label="Also save as" path={["action", "formats"]} choices={choices} />;
}

/** Chooses a workflow or a tool. */
export function ReleaseField(props: {
  label: string;
  path: Path;
  names?: string[];
  /** How to get a first one. */
  remedy: string;
  onChange(name: string): void;
}) {
  const help = props.names?.length === 0 ? `There is none yet. ${props.remedy}` : undefined;
  const value = textAt(useForm().rule, ...props.path);
  return (
    <Field label={props.label} paths={[props.path.slice(0, 2)]} help={help}>
      {(wiring) => (
        <Select
          {...wiring}
          choices={{ ...(!value && { "": "Choose one" }), ...named(props.names ?? []) }}
          value={value}
          onChange={props.onChange}
        />
      )}
    </Field>
  );
}
