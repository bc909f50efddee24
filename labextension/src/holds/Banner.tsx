/** Above a working copy: which run it is, and how that stands. */
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { hasCode } from "../api/connection";
import { ONCE, useHost, useQuery, useTask } from "../api/hooks";
import type { Held } from "../api/operations";
import type { Route } from "../dashboard/route";
import { useOpenSource } from "../occurrences/Source";
import { whenText } from "../occurrences/words";
import { Button, Notice, Problem } from "../ui/controls";
import { OpenButton } from "../ui/parts";
import { isUnfinished, ProgressBar, statusText } from "../ui/status";
import { DebugButton } from "./DebugButton";
import { type HoldIds, idsOf } from "./debug";
import { Hold } from "./Hold";
import { type Run, useRun } from "./useRun";
import { partText, untilText } from "./words";

/** What the banner needs of the notebook below it. */
export interface WorkingCopy {
  path(): string;
  isOnHeldKernel(): boolean;
  /** Puts it on the held kernel, if it is not there. */
  join(): Promise<void>;
  showFailedCell(): void;
  /** Opens another failure's working copy in this one's place. */
  moveTo(ids: HoldIds): Promise<void>;
}

interface Props {
  ids: HoldIds;
  copy: WorkingCopy;
  show(route: Route): void;
}

type Told = Props & { run: Run; heading: ComponentChildren };

export function Banner(props: Props) {
  const { run, error } = useRun(props.ids);
  const isGone = hasCode(error, "not_found");
  return (
    <section aria-label="Working copy" tabIndex={-1}>
      {run && !isGone && <Standing {...props} run={run} />}
      {isGone && (
        <Notice tone="warning">
          This was the working copy of a run that is no longer in the history. No kernel is held.
        </Notice>
      )}
      {!run && !error && <Notice tone="info">Looking for the held kernel…</Notice>}
      {!isGone && <Problem error={error} />}
    </section>
  );
}

function Standing(props: Props & { run: Run }) {
  const { ids, copy, run, show } = props;
  const { key, occurrenceId } = ids;
  const { occurrence, part } = run;
  const title = useQuery("get", { key }, ONCE).data?.title ?? key;
  // If this step has succeeded, a later one may be held.
  const held = run.held ?? (part.status === "succeeded" ? occurrence.held : null);
  const isRunning = !held && isUnfinished(occurrence);
  const hasRun = useRef(false);
  hasRun.current ||= isRunning;
  const firstPath = useRef(held?.path);

  const where = partText(ids, "name" in part ? part.name : undefined);
  const heading = (
    <p class="ja-help">
      <button
        type="button"
        class="ja-link"
        title="Show the run"
        onClick={() => show({ view: "occurrences", key, occurrenceId })}
      >
        {title}
      </button>
      {` · ${whenText(occurrence)}`}
      {where && ` · ${where}`}
      {held && ` · held ${untilText(held)}`}
    </p>
  );
  const told = { ...props, heading };
  if (held?.path === copy.path()) return <HeldHere {...told} held={held} />;
  if (held) {
    const isNews = hasRun.current || held.path !== firstPath.current;
    return <HeldElsewhere {...told} held={held} isNews={isNews} />;
  }
  if (isRunning) return <Running {...told} />;
  const hasSucceeded = occurrence.status === "succeeded" || occurrence.status === "skipped";
  return hasSucceeded ? <Succeeded {...told} /> : <Released {...told} />;
}

function HeldHere({ ids, copy, run, held, heading }: Told & { held: Held }) {
  const [joined, setJoined] = useState<{ error?: unknown }>({});
  // At each look, since a server that has restarted must be given the kernel again.
  useEffect(() => {
    copy.join().then(
      () => setJoined({}),
      // It has just been released, and the next look says why.
      (error) => setJoined(hasCode(error, "not_found") ? {} : { error }),
    );
  }, [run]);
  return (
    <>
      <Hold isOpen ids={ids} held={held} actions={run.occurrence.actions}>
        {heading}
        {copy.isOnHeldKernel() ? (
          <>
            <strong>
              {run.part.continued ? "The run failed again." : "The run failed."} You are in its
              kernel, with every variable.
            </strong>{" "}
            Mend{" "}
            <button type="button" class="ja-link" onClick={copy.showFailedCell}>
              the failing cell
            </button>{" "}
            and continue.
          </>
        ) : (
          "Connecting to the held kernel…"
        )}
      </Hold>
      <Problem error={joined.error} />
    </>
  );
}

function HeldElsewhere({
  ids,
  copy,
  held,
  heading,
  isNews,
}: Told & { held: Held; isNews: boolean }) {
  const task = useTask();
  const next = idsOf(ids, held);
  useEffect(() => {
    if (isNews) void task.perform(() => copy.moveTo(next));
  }, [held.path]);
  return (
    <>
      <Notice tone="warning" actions={<DebugButton ids={next}>Open the working copy</DebugButton>}>
        {heading}
        <strong>This is no longer the working copy.</strong> The run is now held at cell {held.cell}
        {held.step && ` of ${partText(held)}`}, and edits here do not reach it.
      </Notice>
      <Problem error={task.error} />
    </>
  );
}

function Running({ run: { occurrence, part }, heading }: Told) {
  const isQueued = occurrence.status === "queued";
  return (
    <Notice tone="info" icon="spinner">
      {heading}
      <strong>{isQueued ? "Waiting to run…" : "Running…"}</strong> {occurrence.waitsBecause}
      {part.status === "running" && <ProgressBar occurrence={part} />}
    </Notice>
  );
}

function Succeeded({ ids: { key, occurrenceId }, run, heading, show }: Told) {
  const { outputPath, continued } = run.part;
  const { occurrence } = run;
  const ending = statusText(occurrence)
    .toLowerCase()
    .replace(/^skipped/, "was skipped");
  const actions = (
    <>
      <Button kind="primary" onClick={() => show({ view: "occurrences", key, occurrenceId })}>
        Show the result
      </Button>
      {outputPath && <OpenButton path={outputPath}>Open notebook</OpenButton>}
    </>
  );
  return (
    <Notice tone={ending === "succeeded" ? "good" : "warning"} actions={actions}>
      {heading}
      <strong>
        The run {ending}
        {continued && `, continuing from cell ${continued.fromCell}`}.
      </strong>{" "}
      Its kernel has ended, and you can close this working copy.
    </Notice>
  );
}

function Released({ ids, run: { occurrence, part }, heading }: Told) {
  const { connection, saveBeforeRun } = useHost();
  const task = useTask();
  const source = useOpenSource(ids);
  const retry = () =>
    task.perform(async () => {
      const { key, occurrenceId } = ids;
      if (part.target?.type === "notebook" && (await saveBeforeRun?.(part.target.path)) === false)
        return;
      await connection.call("retry_occurrence", { key, occurrenceId });
    });
  const actions = (
    <>
      <Button icon="edit" onClick={source.openSource}>
        Edit the source
      </Button>
      {occurrence.actions.includes("retry_occurrence") && (
        <Button icon="retry" hint="Run the source from the start" onClick={retry}>
          Retry
        </Button>
      )}
    </>
  );
  const why = part.released ?? `The run ended: ${occurrence.summary.replace(/\.?$/, ".")}`;
  return (
    <>
      <Notice tone="warning" actions={actions}>
        {heading}
        <strong>The kernel is no longer held.</strong> {why} Edits here do not reach the source.
      </Notice>
      <Problem error={task.error ?? source.error} />
    </>
  );
}
