import { useState } from "preact/hooks";
import type { Params } from "../api/connection";
import type { Step } from "../api/operations";
import { Graph } from "../graph/Graph";
import { counted, duration, formatTime } from "../ui/format";
import { Icon } from "../ui/Icon";
import { isFailure, lookOf, RunStatus, statusText, toneOf, warningsOf } from "../ui/status";
import { EarlierAttempts } from "./Attempts";
import { durationOf } from "./Charts";
import { Execution, FileButtons, Summary, Tokens, targetText } from "./Execution";
import { EditSource } from "./Source";

/** The one that someone would look at first. */
function likeliest(steps: Step[]): Step | undefined {
  return (
    steps.find(isFailure) ??
    steps.find((step) => step.status === "running") ??
    steps.find(warningsOf) ??
    steps.findLast((step) => step.outputPath) ??
    steps[0]
  );
}

function stateText(step: Step): string {
  const { status, progress } = step;
  if (status === "running" && progress) return `cell ${progress.cell} of ${progress.cells}`;
  const took = durationOf(step);
  if (status !== "succeeded" || took === null) return statusText(step);
  return warningsOf(step) ? counted(warningsOf(step), "warning") : duration(took);
}

export function Steps({ steps, ids }: { steps: Step[]; ids: Params<"get_result"> }) {
  const [chosen, choose] = useState("");
  const shown = steps.find((step) => step.id === chosen) ?? likeliest(steps);
  return (
    <>
      <Graph nodes={steps} inView={shown?.id}>
        {(step) => {
          const [, icon] = lookOf(step.status);
          return (
            <button
              type="button"
              class={`ja-step ja-${toneOf(step)}`}
              aria-label={`Step ${step.id}: ${statusText(step)}`}
              aria-pressed={step === shown}
              onClick={() => choose(step.id)}
            >
              <strong>
                <Icon name={icon} /> {step.id}
              </strong>
              <span class="ja-help">{stateText(step)}</span>
            </button>
          );
        }}
      </Graph>
      {shown && (
        <StepDetail
          key={`${shown.id} ${shown.attempt}`}
          step={shown}
          ids={{ ...ids, step: shown.id }}
        />
      )}
    </>
  );
}

function StepDetail({ step, ids }: { step: Step; ids: Params<"get_result"> }) {
  const took = durationOf(step);
  const facts = [
    step.startedAtMs !== null && `from ${formatTime(step.startedAtMs, { timeStyle: "medium" })}`,
    took !== null && `for ${duration(took)}`,
    step.attempt > 1 && `in attempt ${step.attempt}`,
  ];
  return (
    <section class="ja-stack ja-card" aria-label="Selected step">
      <div class="ja-row">
        <h4>{step.id}</h4>
        <RunStatus run={step} />
        <span class="ja-muted">{facts.filter(Boolean).join(" ")}</span>
      </div>
      <p class="ja-help">{targetText(step.target)}</p>
      <div class="ja-row">
        {isFailure(step) && <EditSource executed={step} ids={ids} />}
        <FileButtons executed={step} />
      </div>
      <Summary executed={step} />
      <Tokens executed={step} />
      <Execution executed={step} ids={ids} />
      <EarlierAttempts executed={step} ids={ids} />
    </section>
  );
}
