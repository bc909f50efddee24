import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { isSame, type JsonObject } from "../api/json";
import type { NotebookAction } from "../api/operations";
import { Button } from "../ui/controls";
import { type Edit, isScheduled, namesAt, textAt, valueAt } from "./document";
import { fieldsOfEvent } from "./EventFields";
import { Adder, Field, FindingsAt, Input, named, Select, useForm } from "./fields";
import { isChain, likelyField, RECORDED, SLOT_FIELDS } from "./slotInputs";
import type { InputSpec } from "./specs";
import { useRecorded } from "./useRecorded";
import { InputLabel, ValueControl } from "./ValueControl";

const SECTIONS = ["inputs", "scheduleInputs", "eventInputs", "secretInputs"];
const SLOT_SOURCES: Record<NonNullable<NotebookAction["scheduleInputs"]>[string], string> = {
  scheduledDate: "Date of the slot",
  scheduledAt: "Time of the slot",
  previousScheduledAt: "Previous slot",
  lastSucceededScheduledAt: "Slot of the last success",
};
const RUN_SOURCES = { scheduledDate: "Date of the run, in UTC", scheduledAt: "Time of the run" };
const CHAIN_FIELDS = {
  scheduledDate: "scheduledDate (its slot)",
  scheduledAt: "scheduledAt (its slot)",
};

export function InputFields(props: {
  /** Undefined until the target is known. */
  specs?: InputSpec[];
  /** Whether the target takes inputs that it does not name. */
  isOpen?: boolean;
  /** What to say if there are none. */
  children?: ComponentChildren;
}) {
  const { rule } = useForm();
  const [added, setAdded] = useState<string[]>([]);
  const recorded = useRecorded(rule);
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
          recorded={recorded}
          isStray={Boolean(props.specs) && !known.has(name) && !props.isOpen}
        />
      ))}
      {props.isOpen && (
        <Adder label="Another input" verb="Add input" onAdd={(n) => setAdded([...added, n])} />
      )}
      <FindingsAt path={["action", "inputs"]} />
    </>
  );
}

/** Without a schedule, the slot is the moment of the run. A chain has a better one in its event. */
function slotSources(rule: JsonObject, chosen: string): Record<string, string> {
  if (isScheduled(rule)) return SLOT_SOURCES;
  const sources = Object.entries({ ...SLOT_SOURCES, ...RUN_SOURCES });
  const isOffered = (name: string) =>
    name === chosen || !(isChain(rule) && SLOT_FIELDS.includes(name));
  return Object.fromEntries(sources.filter(([name]) => isOffered(name)));
}

/** A stray one is given by the declaration, but no longer taken by the target. */
function InputField(props: { spec: InputSpec; recorded: string[]; isStray: boolean }) {
  const { spec, recorded, isStray } = props;
  const { name } = spec;
  const { rule, edit } = useForm();
  const paths = SECTIONS.map((section) => ["action", section, name]);
  const [value, slot, field, variable] = paths.map((path) => valueAt(rule, path));
  const source =
    variable !== undefined ? "secret" : field !== undefined ? "event" : String(slot ?? "value");
  // Only text can come from a slot, an event's own fields or the environment.
  const takesText = !spec.choices && ["text", "date", "any"].includes(spec.kind);
  const ownFields = fieldsOfEvent(rule);
  const eventFields = ownFields && [...(takesText || !isChain(rule) ? ownFields : []), ...recorded];
  const [isNaming, setNaming] = useState(false);
  const fromEvent = textAt(rule, "trigger", "type") === "event" && { event: "Field of the event" };
  const sources = {
    value: "Fixed value",
    ...fromEvent,
    ...((takesText || !isChain(rule)) && {
      ...slotSources(rule, source),
      ...(textAt(rule, "action", "type") === "notebook.run" && { secret: "Environment variable" }),
    }),
  };

  function put(section: string, content: unknown) {
    edit(...paths.map((path): Edit => [path, path[1] === section ? content : undefined]));
  }

  function changeSource(next: string) {
    setNaming(false);
    if (next === "secret") put("secretInputs", name.toUpperCase());
    else if (next === "event") put("eventInputs", likelyField(spec, eventFields));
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
            (eventFields && !isNaming ? (
              <Select
                {...wiring}
                choices={{
                  ...named(eventFields),
                  ...(isChain(rule) && {
                    ...(takesText && CHAIN_FIELDS),
                    [RECORDED]: "Another recorded value…",
                  }),
                }}
                value={textAt(field)}
                onChange={(next) => {
                  setNaming(next === RECORDED);
                  put("eventInputs", next === RECORDED ? RECORDED + name : next);
                }}
              />
            ) : (
              <Input {...wiring} value={textAt(field)} onChange={(v) => put("eventInputs", v)} />
            ))}
          {(takesText || isChain(rule) || source !== "value") && (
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
