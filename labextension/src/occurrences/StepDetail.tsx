import type { ComponentChildren } from "preact";
import type { Params } from "../api/connection";
import type { Condition, Item, Step } from "../api/operations";
import { HoldNews } from "../holds/Hold";
import { Code, Notice } from "../ui/controls";
import { duration, formatTime, instant, relative } from "../ui/format";
import { OpenButton, Part, Values } from "../ui/parts";
import { isFailure, RunStatus } from "../ui/status";
import { EarlierAttempts } from "./Attempts";
import { durationOf } from "./Charts";
import {
  Execution,
  FileButtons,
  placeText,
  Summary,
  Tokens,
  targetText,
  Warnings,
} from "./Execution";
import { EditSource } from "./Source";

/** A step, or one of its items. */
export function StepDetail(props: {
  step: Step | Item;
  ids: Params<"get_result">;
  /** Of a workflow that is run as saved. */
  manifest?: string | null;
  /** Its items, if it has any. They take the place of a result of its own. */
  children?: ComponentChildren;
}) {
  const { step, ids, manifest, children } = props;
  const isItem = "index" in step;
  const took = durationOf(step);
  const facts = [
    step.startedAtMs !== null && `from ${formatTime(step.startedAtMs, { timeStyle: "medium" })}`,
    took !== null && `for ${duration(took)}`,
    step.attempt > 1 && `in attempt ${step.attempt}`,
    step.repeat > 0 && `(try ${step.repeat + 1})`,
  ];
  const needsMending = !children && (isFailure(step) || step.retryAtMs !== null);
  const isRuledOut = step.status === "skipped" && step.condition?.passed === false; // Said below.
  const hasSource = step.target?.type === "notebook" || step.target?.type === "prompt";
  return (
    <section class="ja-stack ja-card" aria-label={isItem ? "Selected item" : "Selected step"}>
      <div class="ja-row">
        <h4>{isItem ? step.name : step.id}</h4>
        <RunStatus run={step} />
        <span class="ja-muted">{facts.filter(Boolean).join(" ")}</span>
      </div>
      {!children && (
        <>
          <p class="ja-help">
            {targetText(step.target)}
            {step.target && placeText(step)}
          </p>
          <div class="ja-row">
            {needsMending && <EditSource executed={step} ids={ids} />}
            {needsMending && !hasSource && manifest && (
              <OpenButton path={manifest}>Edit the manifest</OpenButton>
            )}
            <FileButtons executed={step} />
          </div>
        </>
      )}
      {step.retryAtMs === null ? (
        !isRuledOut && <Summary executed={step} />
      ) : (
        <AwaitedTry step={step} atMs={step.retryAtMs} />
      )}
      {!children && <HoldNews executed={step} ids={ids} />}
      {step.condition && <Judged condition={step.condition} />}
      <Tokens executed={step} />
      {children ? (
        <>
          <Warnings executed={step} />
          {children}
          <Values title="Recorded values of all items" values={step.outputs} />
        </>
      ) : (
        <>
          <Execution key={`${step.attempt} ${step.repeat}`} executed={step} ids={ids} />
          {isItem && step.value !== step.name && (
            <Values title="Item" values={{ item: step.value }} />
          )}
          <EarlierAttempts executed={step} ids={ids} />
        </>
      )}
    </section>
  );
}

function AwaitedTry({ step, atMs }: { step: Step | Item; atMs: number }) {
  const last = step.attempts.at(-1);
  return (
    <>
      {last && <Notice tone="error">{last.summary}</Notice>}
      <p>
        Try {step.repeat + 1} is due {instant(atMs)}
        {atMs > Date.now() && `, ${relative(atMs, Date.now())}`}.
      </p>
    </>
  );
}

function Judged({ condition: { text, passed, values } }: { condition: Condition }) {
  return (
    <Part title={`Its condition was ${passed}`}>
      <Code>{text}</Code>
      <dl class="ja-values ja-read">
        {Object.entries(values).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </Part>
  );
}
