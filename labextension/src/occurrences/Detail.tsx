import { useRef } from "preact/hooks";
import { CALM_MS, LIVE_MS, SLOW_MS, useQuery } from "../api/hooks";
import type { OccurrencePage } from "../api/operations";
import { Changes } from "../compare/Differences";
import { ActionsContext, HoldNews } from "../holds/Hold";
import { Suggestion } from "../holds/Suggestion";
import { Loading, Notice } from "../ui/controls";
import { instant, relative } from "../ui/format";
import { Folded, Part, Values } from "../ui/parts";
import { isUnfinished, RunStatus } from "../ui/status";
import { Actions } from "./Actions";
import { EarlierAttempts } from "./Attempts";
import { Checks } from "./Checks";
import {
  type Detailed,
  detailed,
  Execution,
  placeText,
  Summary,
  Tokens,
  targetText,
  Warnings,
} from "./Execution";
import { Reply } from "./Reply";
import { SkippedEvents } from "./SkippedEvents";
import { Steps } from "./Steps";
import { causeText, whenText } from "./words";

interface Props {
  ids: { key: string; occurrenceId: string };
  /** Shows an occurrence that was started from this one. */
  onShowNew(occurrenceId: string): void;
  onCompare(): void;
}

/** `onUse` tells that someone is at work in it, so that no newer occurrence takes its place. */
export function Detail({ ids, onShowNew, onCompare, onUse }: Props & { onUse(): void }) {
  // It outlasts what it shows, and so can hold the focus when a button goes.
  const pane = useRef<HTMLElement>(null);
  const holdFocus = () => pane.current?.focus({ preventScroll: true });
  return (
    <section
      ref={pane}
      class="ja-stack ja-detail"
      aria-label="Selected occurrence"
      tabIndex={-1}
      onFocusIn={onUse}
    >
      <Shown
        key={ids.occurrenceId}
        ids={ids}
        onLeave={holdFocus}
        onCompare={onCompare}
        onShowNew={(occurrenceId) => {
          holdFocus();
          onShowNew(occurrenceId);
        }}
      />
    </section>
  );
}

function pace({ occurrences: [one] }: OccurrencePage): number {
  const events = one?.detail?.skippedEvents ?? [];
  if (isUnfinished(one) || events.some(({ status }) => status && isUnfinished({ status }))) {
    return LIVE_MS;
  }
  const isSending = one?.detail?.notifications.some((each) => each.status === "pending");
  // Skipped ones grow, and others can be retried from elsewhere.
  return one?.status === "succeeded" && !isSending ? SLOW_MS : CALM_MS;
}

function Shown({ ids, onShowNew, onCompare, onLeave }: Props & { onLeave(): void }) {
  const query = useQuery("occurrences", ids, pace);
  const found = query.data?.occurrences[0];
  if (!found?.detail) return <Loading error={query.error} />;
  const occurrence = detailed(found, found.detail);
  const { event, attempt, waitsBecause, steps, lateResult, notifications, skipped } = occurrence;
  const changes = occurrence.comparedWith && (
    <Part title="Since the last success">
      <Changes changes={occurrence.changes} notes={occurrence.changeNotes} />
    </Part>
  );
  const hasSkippedEvents = skipped && occurrence.cause === "event";

  return (
    <ActionsContext.Provider value={occurrence.actions}>
      <div>
        <div class="ja-row">
          <h3>
            <RunStatus run={occurrence} />
          </h3>
          <span class="ja-muted">
            {whenText(occurrence)}
            {attempt > 1 && `, attempt ${attempt}`}
          </span>
        </div>
        <p class="ja-help">{causeText(occurrence)}</p>
        <p class="ja-help">
          {targetText(occurrence.target)}
          {placeText(occurrence)}
        </p>
      </div>
      <Actions {...{ occurrence, onLeave, onShowNew, onCompare }} />
      {occurrence.retryAtMs === null ? (
        <Summary executed={occurrence} />
      ) : (
        <AwaitedRetry occurrence={occurrence} atMs={occurrence.retryAtMs} />
      )}
      <HoldNews executed={occurrence} ids={ids} />
      <Suggestion occurrence={occurrence} onLeave={onLeave} />
      <Deadline occurrence={occurrence} />
      <Checks checks={occurrence.checks} />
      {waitsBecause && <Notice tone="info">{waitsBecause}</Notice>}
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
      {hasSkippedEvents && <SkippedEvents {...{ occurrence, onShowNew }} />}
      {steps.length ? (
        <>
          <Warnings executed={occurrence} />
          <Steps
            steps={steps}
            ids={ids}
            manifest={occurrence.target?.type === "workflow" ? occurrence.target.path : null}
          />
          {changes}
          <Values title="Inputs of the workflow" values={occurrence.inputs} />
        </>
      ) : (
        <Execution
          key={`${attempt} ${occurrence.outputPath}`}
          executed={occurrence}
          ids={ids}
          reply={<Reply occurrence={occurrence} onSelect={onShowNew} />}
        >
          {changes}
        </Execution>
      )}
      <Folded title="Event">
        {event && (skipped?.count ?? 1) === 1 && (
          <Values title={event.name} values={event.fields} />
        )}
      </Folded>
      <EarlierAttempts executed={occurrence} ids={ids} />
      <Folded title="Notifications">
        {notifications.length > 0 &&
          notifications.map((each) => (
            <p key={each.channel + each.event}>
              {each.channel}: {each.status} {each.error} {each.warning}
            </p>
          ))}
      </Folded>
    </ActionsContext.Provider>
  );
}

function Deadline({ occurrence: { deadlineAtMs, late, timezone } }: { occurrence: Detailed }) {
  if (!deadlineAtMs) return null;
  const when = instant(deadlineAtMs, timezone);
  if (!late) return <p class="ja-help">Deadline: {when}</p>;
  return <Notice tone="warning">It had not succeeded by its deadline, {when}.</Notice>;
}

function AwaitedRetry({ occurrence, atMs }: { occurrence: Detailed; atMs: number }) {
  const { attempt, attempts, waitsBecause, summary, timezone } = occurrence;
  const last = attempts.at(-1);
  const wait = atMs > Date.now() ? `, ${relative(atMs, Date.now())}` : "";
  return (
    <>
      <Notice tone="error">{last ? `Attempt ${last.attempt}: ${last.summary}` : summary}</Notice>
      {!waitsBecause && (
        <p>
          Attempt {attempt} is due {instant(atMs, timezone)}
          {wait}.
        </p>
      )}
    </>
  );
}
