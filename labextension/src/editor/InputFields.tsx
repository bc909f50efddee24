import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { isSame } from "../api/json";
import type { NotebookAction } from "../api/operations";
import { Button } from "../ui/controls";
import { type Edit, namesAt, textAt, valueAt } from "./document";
import { fieldsOfEvent } from "./EventFields";
import { Adder, Field, Finding, Input, named, Select, useForm } from "./fields";
import type { InputSpec } from "./specs";
import { InputLabel, ValueControl } from "./ValueControl";

const SECTIONS = ["inputs", "scheduleInputs", "eventInputs", "secretInputs"];
const SLOT_SOURCES: Record<NonNullable<NotebookAction["scheduleInputs"]>[string], string> = {
  scheduledDate: "Date of the slot",
  scheduledAt: "Time of the slot",
  previousScheduledAt: "Previous slot",
  lastSucceededScheduledAt: "Slot of the last success",
};

export function InputFields(props: {
  /** Undefined until the target is known. */
  specs?: InputSpec[];
  /** Whether the target takes inputs that it does not name. */
  isOpen?: boolean;
  /** What to say if there are none. */
  children?: ComponentChildren;
}) {
  const { rule, diagnostics } = useForm();
  const [added, setAdded] = useState<string[]>([]);
  const known = new Map(props.specs?.map((each) => [each.name, each]));
  const given = SECTIONS.flatMap((section) => namesAt(rule, "action", section));
  const names = [...new Set([...known.keys(), ...added, ...given])];
  if (!props.specs && !names.length) return null;
  return (
    <>
      <h3 class="ja-wide">Inputs</h3>
      {!names.length && !props.isOpen && (
        <p class="ja-help ja-wide">{props.children ?? "It takes none."}</p>
      )}
      {names.map((name) => (
        <InputField
          key={name}
          spec={known.get(name) ?? { name, kind: "any" }}
          isStray={Boolean(props.specs) && !known.has(name) && !props.isOpen}
        />
      ))}
      {props.isOpen && (
        <Adder label="Another input" verb="Add input" onAdd={(n) => setAdded([...added, n])} />
      )}
      {diagnostics
        .filter((each) => each.path === "automation.action.inputs")
        .map((each) => (
          <Finding key={each.message} diagnostic={each} />
        ))}
    </>
  );
}

function likelyField(input: string, fields: string[] | undefined): string | undefined {
  // `path` starts at the workspace's root, so a notebook in a subfolder could not open it.
  if (fields?.includes("absolutePath") && (input === "path" || !fields.includes(input))) {
    return "absolutePath";
  }
  return !fields || fields.includes(input) ? input : fields[0];
}

/** A stray one is given by the declaration, but no longer taken by the target. */
function InputField({ spec, isStray }: { spec: InputSpec; isStray: boolean }) {
  const { name } = spec;
  const { rule, edit } = useForm();
  const paths = SECTIONS.map((section) => ["action", section, name]);
  const [value, slot, field, variable] = paths.map((path) => valueAt(rule, path));
  const source =
    variable !== undefined ? "secret" : field !== undefined ? "event" : String(slot ?? "value");
  const eventFields = fieldsOfEvent(rule);
  const sources = {
    value: "Fixed value",
    ...(textAt(rule, "trigger", "type") === "event" && { event: "Field of the event" }),
    ...SLOT_SOURCES,
    ...(textAt(rule, "action", "type") === "notebook.run" && { secret: "Environment variable" }),
  };
  // Only text can come from a slot, an event or the environment.
  const takesText = !spec.choices && ["text", "date", "any"].includes(spec.kind);

  function put(section: string, content: unknown) {
    edit(...paths.map((path): Edit => [path, path[1] === section ? content : undefined]));
  }

  function changeSource(next: string) {
    if (next === "secret") put("secretInputs", name.toUpperCase());
    else if (next === "event") put("eventInputs", likelyField(name, eventFields));
    else put("scheduleInputs", next === "value" ? undefined : next);
  }

  return (
    <Field wide label={<InputLabel spec={spec} />} help={spec.help} paths={paths}>
      {(wiring) => (
        <div class="ja-pair">
          {source === "value" && (
            <ValueControl
              wiring={wiring}
              spec={spec}
              value={value === undefined ? spec.default : value}
              // A value left at its default stays out, and so follows the target.
              onChange={(next) => put("inputs", isSame(next, spec.default) ? undefined : next)}
            />
          )}
          {source === "secret" && (
            <Input {...wiring} value={textAt(variable)} onChange={(v) => put("secretInputs", v)} />
          )}
          {source === "event" &&
            (eventFields ? (
              <Select
                {...wiring}
                choices={named(eventFields)}
                value={textAt(field)}
                onChange={(next) => put("eventInputs", next)}
              />
            ) : (
              <Input {...wiring} value={textAt(field)} onChange={(v) => put("eventInputs", v)} />
            ))}
          {(takesText || source !== "value") && (
            <Select
              {...(["value", "secret", "event"].includes(source) ? {} : wiring)}
              aria-label={`Source of ${name}`}
              choices={sources}
              value={source}
              onChange={changeSource}
            />
          )}
          {isStray && (
            <Button icon="bin" label={`Remove the input ${name}`} onClick={() => put("", null)} />
          )}
        </div>
      )}
    </Field>
  );
}
