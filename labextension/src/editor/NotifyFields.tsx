import { useState } from "preact/hooks";
import { SLOW_MS, useQuery } from "../api/hooks";
import type { Channel, Occurrence } from "../api/operations";
import { ChannelForm } from "../channels/ChannelForm";
import { Button } from "../ui/controls";
import { ChannelTest } from "./ChannelTest";
import { listAt, textAt, valueAt } from "./document";
import {
  CheckboxesField,
  Field,
  Input,
  named,
  Section,
  SelectField,
  TextField,
  useForm,
} from "./fields";
import { MessagePreview } from "./MessagePreview";
import { attaching, choosingBody, FILES, troubleOf } from "./notifications";

const EVENTS = {
  failed: "Failed",
  recovered: "Recovered",
  succeeded: "Succeeded",
  missed: "Missed",
  blocked: "Blocked",
  late: "Late",
  check_failed: "A check failed",
};
const CAUSES: Record<Occurrence["cause"], string> = {
  schedule: "Scheduled",
  event: "After an event",
  manual: "On request",
  backfill: "Backfill",
};

export function NotifyFields() {
  const { rule, edit } = useForm();
  const known = useQuery("list_channels", {}, SLOW_MS).data;
  const [isAdding, setAdding] = useState(false);
  const [wasAdding, setWasAdding] = useState(false);
  const entries: unknown[] = Array.isArray(rule.notify) ? rule.notify : [];
  const first = known?.channels[0]?.name;
  const add = (channel?: string) =>
    edit([["notify", entries.length], { when: troubleOf(rule), channel }]);

  function endAdding(name?: string) {
    setAdding(false);
    setWasAdding(true);
    if (name) add(name);
  }

  return (
    <Section
      title={`Notifications${entries.length ? ` (${entries.length})` : ""}`}
      paths={[["notify"]]}
    >
      {entries.map((_, index) => (
        <Entry key={index} index={index} channels={known?.channels ?? []} />
      ))}
      {isAdding ? (
        <div class="ja-wide">
          <ChannelForm onSaved={endAdding} onCancel={() => endAdding()} />
        </div>
      ) : (
        <div class="ja-wide ja-row">
          {first && (
            <Button icon="plus" onClick={() => add(first)}>
              Add notification
            </Button>
          )}
          {known?.maySet && (
            <Button icon="plus" takesFocus={wasAdding} onClick={() => setAdding(true)}>
              New channel
            </Button>
          )}
          {known && !first && (
            <span class="ja-muted">
              {known.maySet
                ? "A channel is a way to reach you, such as mail or Slack."
                : "This server has no channels. Its administrator can add some."}
            </span>
          )}
        </div>
      )}
    </Section>
  );
}

function Entry({ index, channels }: { index: number; channels: Channel[] }) {
  const { rule, edit } = useForm();
  const at = (name: string) => ["notify", index, name];
  const channel = textAt(rule, ...at("channel"));
  const isMail = channels.some(({ name, isMail }) => name === channel && isMail);
  const attached = listAt(rule, at("attach"));
  const own = attached.filter((each) => each in FILES);
  const globs = attached.filter((each) => !(each in FILES));
  const has = (name: string) => valueAt(rule, at(name)) !== undefined;
  return (
    <div class="ja-fields ja-wide ja-card">
      <SelectField
        label="Channel"
        path={at("channel")}
        choices={named(channels.map(({ name }) => name))}
      />
      <SelectField
        label="Message"
        path={at("body")}
        choices={{ "": "A summary of the run", report: isMail ? "The report" : "Recorded values" }}
        onChange={(body) => edit(...choosingBody(rule, index, body))}
      />
      <CheckboxesField label="Send when" path={at("when")} choices={EVENTS} />
      {(has("causes") || listAt(rule, at("when")).includes("succeeded")) && (
        <CheckboxesField label="Only for these runs" path={at("causes")} choices={CAUSES} />
      )}
      {(isMail || has("to")) && (
        <Field wide label="To" paths={[at("to")]}>
          {(wiring) => (
            <Input
              {...wiring}
              value={listAt(rule, at("to")).join(", ")}
              placeholder="The channel’s own recipients"
              onChange={(text) => edit([at("to"), text.trim() || undefined])}
            />
          )}
        </Field>
      )}
      <TextField
        wide
        label="Subject"
        path={at("subject")}
        placeholder="Optional"
        help="It may hold ${title}, ${status}, ${scheduledDate}, ${inputs.NAME} and ${outputs.NAME}."
      />
      <CheckboxesField
        label="Attach"
        path={at("attach")}
        choices={FILES}
        onChange={(files) => edit(...attaching(rule, index, files))}
      />
      <Field wide label="Attach files from output_dir">
        {(wiring) => (
          <Input
            {...wiring}
            value={globs.join(", ")}
            placeholder="Such as *.csv"
            onChange={(text) =>
              edit(...attaching(rule, index, [...own, ...text.split(/,(?![^{]*})/)]))
            }
          />
        )}
      </Field>
      <div class="ja-wide ja-row">
        <MessagePreview index={index} />
        <ChannelTest key={channel} channel={channel} />
        <Button icon="bin" onClick={() => edit([["notify", index], undefined])}>
          Remove notification
        </Button>
      </div>
    </div>
  );
}
