import { SLOW_MS, useQuery } from "../api/hooks";
import type { Notify } from "../api/operations";
import { Button } from "../ui/controls";
import { ChannelTest } from "./ChannelTest";
import { textAt } from "./document";
import { CheckboxesField, named, Section, SelectField, useForm } from "./fields";

const NOTIFY_EVENTS: Record<Notify["when"][number], string> = {
  failed: "Failed",
  recovered: "Recovered",
  succeeded: "Succeeded",
  missed: "Missed",
  blocked: "Blocked",
};

export function NotifyFields() {
  const { rule, edit } = useForm();
  const channels = useQuery("status", {}, SLOW_MS).data?.channels;
  const entries: unknown[] = Array.isArray(rule.notify) ? rule.notify : [];
  const added = { when: ["failed", "blocked", "recovered"], channel: channels?.[0] };
  return (
    <Section
      title={`Notifications${entries.length ? ` (${entries.length})` : ""}`}
      paths={[["notify"]]}
    >
      {entries.map((_, index) => (
        <div key={index} class="ja-fields ja-wide ja-card">
          <SelectField
            label="Channel"
            path={["notify", index, "channel"]}
            choices={named(channels ?? [])}
          />
          <SelectField
            label="Attach"
            path={["notify", index, "attach"]}
            choices={{
              "": "Nothing",
              notebook: "The notebook",
              html: "HTML",
              report: "The report",
            }}
          />
          <CheckboxesField
            label="Send when"
            path={["notify", index, "when"]}
            choices={NOTIFY_EVENTS}
          />
          <div class="ja-wide ja-row">
            <Button icon="bin" onClick={() => edit([["notify", index], undefined])}>
              Remove notification
            </Button>
            <ChannelTest
              key={textAt(rule, "notify", index, "channel")}
              channel={textAt(rule, "notify", index, "channel")}
            />
          </div>
        </div>
      ))}
      <div class="ja-wide">
        {channels?.length ? (
          <Button icon="plus" onClick={() => edit([["notify", entries.length], added])}>
            Add notification
          </Button>
        ) : (
          <p class="ja-help">
            This server has no channels. To be told by mail or chat, name one in{" "}
            <code>AutomationApp.channels</code> in its configuration.
          </p>
        )}
      </div>
    </Section>
  );
}
