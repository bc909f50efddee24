import { useState } from "preact/hooks";
import { useHost, useTask } from "../api/hooks";
import { isSame } from "../api/json";
import type { MessagePreview as Message } from "../api/operations";
import { Button, Code, Notice, Problem } from "../ui/controls";
import { useForm } from "./fields";

const POLICY = `<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'"><base target="_blank">`;

/** For a row of buttons. It is drawn on request, since that takes seconds. */
export function MessagePreview({ index }: { index: number }) {
  const { connection } = useHost();
  const { rule } = useForm();
  const task = useTask();
  const [shown, setShown] = useState<{ message: Message; of: unknown } | null>(null);
  const isCurrent = shown && isSame(shown.of, [rule, index]);
  const preview = () =>
    task.perform(async () => {
      const definition = { schemaVersion: "1.0", automation: rule };
      const message = await connection.call("preview_message", { definition, index });
      setShown({ message, of: [rule, index] });
    });
  return (
    <>
      <Button disabled={task.isBusy} onClick={isCurrent ? () => setShown(null) : preview}>
        {task.isBusy ? "Drawing…" : isCurrent ? "Hide preview" : "Preview"}
      </Button>
      {(isCurrent || task.error !== undefined) && (
        <div class="ja-wide ja-last-in-row">
          {isCurrent ? <Shown {...shown.message} /> : <Problem error={task.error} />}
        </div>
      )}
    </>
  );
}

function Shown({ subject, to, attachments, warnings, html, text, occurrenceId }: Message) {
  const lines = { Subject: subject, To: to.join(", "), Attached: attachments.join(", ") };
  return (
    <section class="ja-stack ja-message" aria-label="Preview of the message">
      <p class="ja-help">
        {occurrenceId
          ? "This shows the newest run of its kind."
          : "There is no such run yet, so values are missing, and a report shows the notebook as saved."}
      </p>
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      <dl class="ja-values">
        {Object.entries(lines).map(
          ([name, value]) =>
            value && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      {html ? (
        <iframe title="Mail" sandbox="" srcdoc={html.replace("<head>", `<head>${POLICY}`)} />
      ) : (
        <Code>{text}</Code>
      )}
    </section>
  );
}
