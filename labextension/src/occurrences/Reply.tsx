import { useState } from "preact/hooks";
import { useHost, useTask } from "../api/hooks";
import type { Occurrence } from "../api/operations";
import { Field } from "../editor/fields";
import { Button, Problem } from "../ui/controls";

/** Continues a prompt's conversation. The answer is another occurrence. */
export function Reply(props: { occurrence: Occurrence; onSelect(occurrenceId: string): void }) {
  const { key, occurrenceId } = props.occurrence;
  const { connection, memory } = useHost();
  const task = useTask();
  const keptAs = `reply ${occurrenceId}`;
  const [message, setMessage] = useState(String(memory.get(keptAs) ?? ""));

  function write(text: string) {
    memory.set(keptAs, text);
    setMessage(text);
  }

  const send = () =>
    task.perform(async () => {
      const reply = await connection.call("continue_conversation", { key, occurrenceId, message });
      memory.set(keptAs, undefined);
      props.onSelect(reply.occurrence.occurrenceId);
    });

  return (
    <>
      <Field label="Continue the conversation">
        {(wiring) => (
          <textarea
            {...wiring}
            class="ja-prose"
            rows={2}
            value={message}
            onInput={(event) => write(event.currentTarget.value)}
          />
        )}
      </Field>
      <div class="ja-row">
        <Button kind="primary" disabled={task.isBusy || !message.trim()} onClick={send}>
          Send
        </Button>
      </div>
      <Problem error={task.error} />
    </>
  );
}
