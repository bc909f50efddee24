import { CALM_MS, LIVE_MS, SLOW_MS, useHost, useQuery, useTask } from "../api/hooks";
import { isSame, type JsonObject } from "../api/json";
import type { Occurrence, OccurrenceDetail } from "../api/operations";
import { valueAt } from "../editor/document";
import { Button, Loading, Notice, Problem } from "../ui/controls";
import { UnifiedDiff } from "../ui/Diff";
import { moment } from "../ui/format";
import { Folded, OpenButton, Part, Values } from "../ui/parts";
import { isFailure, isUnfinished, RunStatus, StatusBadge } from "../ui/status";
import { Execution, FileButtons, Summary, Tokens, targetText, Warnings } from "./Execution";
import { Reply } from "./Reply";
import { Steps } from "./Steps";

type Detailed = Occurrence & OccurrenceDetail;

const CAUSES: Record<Occurrence["cause"], string> = {
  schedule: "on schedule",
  manual: "on request",
  event: "after an event",
  backfill: "as a backfill",
};

const COMPARED: Record<NonNullable<Occurrence["target"]>["type"], string> = {
  notebook: "Cells, inputs, kernel and packages",
  workflow: "Version and inputs",
  tool: "Revision and inputs",
  prompt: "Prompt, model and inputs",
};

export function Detail(props: {
  automationKey: string;
  occurrenceId: string;
  onSelect(occurrenceId: string): void;
}) {
  const ids = { key: props.automationKey, occurrenceId: props.occurrenceId };
  const query = useQuery("occurrences", ids, ({ occurrences: [one] }) => {
    const isSending = one?.detail?.notifications.some((each) => each.status === "pending");
    return isUnfinished(one) ? LIVE_MS : isSending ? CALM_MS : SLOW_MS;
  });
  const found = query.data?.occurrences[0];
  if (!found?.detail) return <Loading error={query.error} />;
  const occurrence: Detailed = { ...found, ...found.detail };
  const { event, attempt, steps, lateResult, notifications } = occurrence;
  const changes = occurrence.comparedWith && <Changes occurrence={occurrence} />;

  return (
    <section class="ja-stack ja-detail" aria-label="Selected occurrence">
      <div>
        <div class="ja-row">
          <h3>
            <RunStatus run={occurrence} />
          </h3>
          <span class="ja-muted">
            {moment(occurrence.scheduledAtMs)},{" "}
            {occurrence.continues ? "in reply to you" : CAUSES[occurrence.cause]}
            {attempt > 1 && `, attempt ${attempt}`}
          </span>
        </div>
        <p class="ja-help">
          {targetText(occurrence.target)}
          {occurrence.executor && `, on ${occurrence.executor}`}
        </p>
      </div>
      <Actions occurrence={occurrence} onSelect={props.onSelect} />
      <Summary executed={occurrence} />
      <Tokens executed={occurrence} />
      {lateResult && <Notice tone="info">A result came later: {lateResult.summary}</Notice>}
      {notifications
        .filter((each) => each.error)
        .map((each) => (
          <Notice key={each.channel + each.event} tone="warning">
            The message to {each.channel} has not got through: {each.error}
          </Notice>
        ))}
      {notifications
        .filter((each) => each.warning)
        .map((each) => (
          <Notice key={each.channel + each.event} tone="warning">
            About the message to {each.channel}: {each.warning}
          </Notice>
        ))}
      {steps.length ? (
        <>
          <Warnings executed={occurrence} />
          <Steps steps={steps} ids={ids} />
          {changes}
          <Values title="Inputs of the workflow" values={occurrence.inputs} />
        </>
      ) : (
        <Execution
          key={attempt}
          executed={occurrence}
          ids={ids}
          reply={<Reply occurrence={occurrence} onSelect={props.onSelect} />}
        >
          {changes}
        </Execution>
      )}
      <Folded title="Event">{event && <Values title={event.name} values={event.fields} />}</Folded>
      <Folded title="Attempts">
        {attempt > 1 &&
          occurrence.attempts.map((each) => (
            <p key={each.attempt}>
              {each.attempt}. <StatusBadge status={each.status} /> {each.summary}
            </p>
          ))}
      </Folded>
      <Folded title="Notifications">
        {notifications.length > 0 &&
          notifications.map((each) => (
            <p key={each.channel + each.event}>
              {each.channel}: {each.status} {each.error} {each.warning}
            </p>
          ))}
      </Folded>
    </section>
  );
}

function Actions(props: { occurrence: Detailed; onSelect(occurrenceId: string): void }) {
  const { occurrence } = props;
  const { key, occurrenceId, cancelRequested, inputs, definition, steps, rehearsal } = occurrence;
  const { connection, saveBeforeRun } = useHost();
  const task = useTask();
  const declared = valueAt(definition, ["automation", "action", "inputs"]);
  const hasOwnInputs = Object.keys(inputs).some((n) => !isSame(inputs[n], valueAt(declared, [n])));
  const isLive = isUnfinished(occurrence);
  const canRetry = isFailure(occurrence) || occurrence.status === "cancelled";
  const failedSteps = steps.filter(isFailure);
  const retryText = failedSteps.length === 1 ? `Retry from ${failedSteps[0]?.id}` : "Retry";

  const source = occurrence.target?.type === "notebook" ? occurrence.target.path : null;
  const mayRun = async () => !source || (await saveBeforeRun?.(source)) !== false;
  // A new run does not get a past slot's date, so it is not that one "again".
  const verb = rehearsal ? "Try" : "Run";
  const againText = `${verb} ${["schedule", "backfill"].includes(occurrence.cause) ? "now" : "again"}`;

  const run = (once?: JsonObject) =>
    task.perform(async () => {
      if (!(await mayRun())) return;
      const reply = await connection.call("run", { key, inputs: once, rehearsal });
      props.onSelect(reply.occurrence.occurrenceId);
    });
  const cancel = () => task.perform(() => connection.call("cancel", { key, occurrenceId }));
  const retry = () =>
    task.perform(async () => {
      if (await mayRun()) await connection.call("retry_occurrence", { key, occurrenceId });
    });
  // A run on request has no event, so it must bring what the event brought.
  const runAgain = () => run(occurrence.event && hasOwnInputs ? inputs : undefined);

  return (
    <>
      <div class="ja-row">
        {source && isFailure(occurrence) && <OpenButton path={source}>Edit the source</OpenButton>}
        {!steps.length && <FileButtons executed={occurrence} />}
        {canRetry && (
          <Button icon="retry" disabled={task.isBusy} onClick={retry}>
            {retryText}
          </Button>
        )}
        <Button
          icon={isLive ? "barred" : rehearsal ? "flask" : "play"}
          disabled={task.isBusy || (isLive && cancelRequested)}
          onClick={isLive ? cancel : runAgain}
        >
          {!isLive ? againText : cancelRequested ? "Cancelling…" : "Cancel"}
        </Button>
        {!isLive && !canRetry && hasOwnInputs && !occurrence.event && (
          <Button disabled={task.isBusy} onClick={() => run(inputs)}>
            {verb} with these inputs
          </Button>
        )}
      </div>
      <Problem error={task.error} />
    </>
  );
}

function Changes({ occurrence: { changes, target } }: { occurrence: Detailed }) {
  return (
    <Part title="Since the last success">
      {!changes.length && <p>{COMPARED[target?.type ?? "notebook"]} are the same.</p>}
      {changes.map((change) => (
        <div key={change.summary}>
          <p>{change.summary}</p>
          {change.diff && <UnifiedDiff text={change.diff} />}
        </div>
      ))}
    </Part>
  );
}
