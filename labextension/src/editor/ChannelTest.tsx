import { useState } from "preact/hooks";
import { useHost, useTask } from "../api/hooks";
import { Button, Problem } from "../ui/controls";

/** For a row of buttons. */
export function ChannelTest({ channel }: { channel: string }) {
  const { connection } = useHost();
  const task = useTask();
  const [isSent, setSent] = useState(false);
  const send = () =>
    task.perform(async () => {
      setSent(false);
      const { delivered, error } = await connection.call("test_channel", { channel });
      if (!delivered) throw new Error(error ?? "The channel refused it.");
      setSent(true);
    });
  return (
    <>
      <Button disabled={task.isBusy} onClick={send}>
        Send a test
      </Button>
      <span class="ja-muted" role="status">
        {isSent && "Sent."}
      </span>
      {task.error !== undefined && (
        <div class="ja-wide ja-last-in-row">
          <Problem error={task.error} />
        </div>
      )}
    </>
  );
}
