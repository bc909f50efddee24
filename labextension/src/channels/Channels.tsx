import { useState } from "preact/hooks";
import { CALM_MS, useHost, useQuery, useTask } from "../api/hooks";
import type { Channel, UnavailableChannel } from "../api/operations";
import { ChannelTest } from "../editor/ChannelTest";
import { Item } from "../library/Shelf";
import { Button, Loading, Notice, Problem } from "../ui/controls";
import { counted } from "../ui/format";
import { ChannelForm } from "./ChannelForm";
import { FORMS, kindOf } from "./forms";

const KEYS_SHOWN = 5;

function someOf(keys: string[]): string {
  const more = keys.length - KEYS_SHOWN;
  return keys.slice(0, KEYS_SHOWN).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** Where messages can go: mail, chats and webhooks. */
export function Channels() {
  const { data, error } = useQuery("list_channels", {}, CALM_MS);
  const [adding, setAdding] = useState<"not yet" | "now" | "over">("not yet");
  if (!data) return <Loading error={error} />;
  return (
    <section class="ja-stack ja-narrow ja-channels" aria-label="Channels">
      <Problem error={error} />
      {!data.channels.length && (
        <p class="ja-muted">
          There are no channels yet. A channel takes an automation’s messages and reports to mail, a
          chat or a webhook.
        </p>
      )}
      <ul class="ja-shelf">
        {data.channels.map((channel) => (
          <Row key={channel.name} channel={channel} />
        ))}
      </ul>
      {data.unavailable.map((channel) => (
        <Unavailable key={channel.name} channel={channel} />
      ))}
      {!data.maySet ? (
        <p class="ja-help">On this server, only its administrator can add channels.</p>
      ) : adding === "now" ? (
        <ChannelForm onSaved={() => setAdding("over")} onCancel={() => setAdding("over")} />
      ) : (
        <div>
          <Button icon="plus" takesFocus={adding === "over"} onClick={() => setAdding("now")}>
            Add channel
          </Button>
        </div>
      )}
    </section>
  );
}

function Row({ channel }: { channel: Channel }) {
  const { name, service, usedBy, unsentMessages, problem } = channel;
  const [doing, setDoing] = useState<"replace" | "remove">();
  const [done, setDone] = useState<typeof doing>(); // Its button gets the focus back.
  const [saves, setSaves] = useState(0); // A test of the old URL says nothing of the new one.
  const kind = kindOf(service);

  function begin(next: typeof doing) {
    setDone(next ? undefined : doing);
    setDoing(next);
  }

  const facts = [
    kind === "other" ? service : FORMS[kind].title,
    channel.isConfigured && "set in the server’s configuration",
    usedBy.length ? `used by ${someOf(usedBy)}` : "not used",
    unsentMessages && `${counted(unsentMessages, "message")} waiting`,
  ];
  return (
    <Item name={name} facts={facts}>
      <ChannelTest key={saves} channel={name} />
      {!channel.isConfigured && (
        <>
          <Button takesFocus={done === "replace"} onClick={() => begin("replace")}>
            Replace
          </Button>
          <Button takesFocus={done === "remove"} onClick={() => begin("remove")}>
            Remove
          </Button>
        </>
      )}
      {(problem || doing) && (
        <div class="ja-stack ja-wide ja-last-in-row">
          {problem && (
            <Notice tone="error">
              {service && <strong>Messages are not getting through. </strong>}
              {problem}
            </Notice>
          )}
          {doing === "remove" && <Removal channel={channel} onKeep={() => begin(undefined)} />}
          {doing === "replace" && (
            <ChannelForm
              replaces={{ name, kind }}
              onCancel={() => begin(undefined)}
              onSaved={() => {
                setSaves(saves + 1);
                begin(undefined);
              }}
            />
          )}
        </div>
      )}
    </Item>
  );
}

function useRemoval(name: string) {
  const { connection } = useHost();
  const task = useTask();
  const remove = () => task.perform(() => connection.call("remove_channel", { name }));
  const button = (
    <Button kind="danger" disabled={task.isBusy} onClick={remove}>
      Remove it
    </Button>
  );
  return { button, error: task.error };
}

function Removal({ channel, onKeep }: { channel: Channel; onKeep(): void }) {
  const { name, usedBy, unsentMessages } = channel;
  const { button, error } = useRemoval(name);
  const actions = (
    <>
      {!usedBy.length && button}
      <Button takesFocus onClick={onKeep}>
        Keep it
      </Button>
    </>
  );
  const loss = unsentMessages ? ` ${counted(unsentMessages, "message")} will never be sent.` : "";
  return (
    <>
      <Notice tone="warning" actions={actions}>
        {usedBy.length
          ? `${name} is used by ${someOf(usedBy)}. Take it out of the notifications there first.`
          : `Remove ${name}? Its settings are deleted.${loss}`}
      </Notice>
      <Problem error={error} />
    </>
  );
}

function Unavailable({ channel }: { channel: UnavailableChannel }) {
  const { usedBy } = channel;
  const { button, error } = useRemoval(channel.name);
  return (
    <>
      <Notice tone={usedBy.length ? "error" : "warning"} actions={channel.isStored && button}>
        {usedBy.length > 0 && <strong>Messages about {someOf(usedBy)} cannot be sent. </strong>}
        {channel.reason}
      </Notice>
      <Problem error={error} />
    </>
  );
}
