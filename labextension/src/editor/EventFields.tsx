import { SLOW_MS, useQuery } from "../api/hooks";
import type { JsonObject } from "../api/json";
import { ENDINGS, EVENT_FIELDS } from "../api/operations";
import { Button } from "../ui/controls";
import { STATUSES } from "../ui/status";
import { namesAt, textAt } from "./document";
import { Adder, Field, Input, SelectField, TextField, useForm } from "./fields";

/** Each kind of event, and the trigger that choosing it starts from. */
export const EVENTS: Record<string, { text: string; trigger: JsonObject }> = {
  "file.changed": { text: "A file arrives", trigger: { event: "file.changed" } },
  "occurrence.finished": {
    text: "Another automation ends",
    trigger: { event: "occurrence.finished", match: { status: "succeeded" } },
  },
  "task.created": { text: "A task is created", trigger: { event: "task.created" } },
  custom: { text: "A custom event", trigger: { event: "custom.ready" } },
};
const MATCH = ["trigger", "match"];

export function kindOfEvent(rule: JsonObject): string {
  return fieldsOfEvent(rule) ? textAt(rule, "trigger", "event") : "custom";
}

/** Undefined for a custom event, which may have any. */
export function fieldsOfEvent(rule: JsonObject): string[] | undefined {
  const event = textAt(rule, "trigger", "event");
  return Object.hasOwn(EVENT_FIELDS, event) ? EVENT_FIELDS[event] : undefined;
}

export function EventFields() {
  const { rule, edit } = useForm();
  const kind = kindOfEvent(rule);
  const shownApart = kind === "occurrence.finished" ? ["key", "status"] : [];
  const conditions = namesAt(rule, ...MATCH).filter((name) => !shownApart.includes(name));
  const taken = [...shownApart, ...conditions];
  return (
    <>
      {kind === "custom" && <TextField label="Event" path={["trigger", "event"]} />}
      {kind === "file.changed" && (
        <>
          <TextField label="Once still for" path={["trigger", "settle"]} />
          <TextField
            wide
            label="Files"
            path={["trigger", "glob"]}
            placeholder="incoming/*.csv"
            help="From the workspace’s root. Those that are there now do not count."
          />
        </>
      )}
      {kind === "occurrence.finished" && <EndingFields />}
      {conditions.map((name) => (
        <Field key={name} wide label={`Only if ${name} is`} paths={[[...MATCH, name]]}>
          {(wiring) => (
            <div class="ja-pair">
              <Input
                {...wiring}
                value={textAt(rule, ...MATCH, name)}
                onChange={(text) => edit([[...MATCH, name], text])}
              />
              <Button
                icon="bin"
                label={`Remove the condition on ${name}`}
                onClick={() => edit([[...MATCH, name], undefined])}
              />
            </div>
          )}
        </Field>
      ))}
      <Adder
        label="Field to match"
        verb="Add condition"
        suggestions={fieldsOfEvent(rule)?.filter((name) => !taken.includes(name))}
        onAdd={(name) => edit([[...MATCH, name], textAt(rule, ...MATCH, name)])}
      />
    </>
  );
}

function EndingFields() {
  const search = textAt(useForm().rule, ...MATCH, "key");
  const others = useQuery("overview", { search }, SLOW_MS).data?.automations ?? [];
  const endings = Object.fromEntries(ENDINGS.map((status) => [status, STATUSES[status][0]]));
  return (
    <>
      <SelectField label="As" path={[...MATCH, "status"]} choices={{ "": "Any", ...endings }} />
      <TextField
        wide
        label="Its key"
        path={[...MATCH, "key"]}
        placeholder="Any automation"
        suggestions={others.map((each) => each.key)}
      />
    </>
  );
}
