import { useState } from "preact/hooks";
import type { Params } from "../api/connection";
import type { Step } from "../api/operations";
import { Graph } from "../graph/Graph";
import { counted, duration, formatTime } from "../ui/format";
import { Icon } from "../ui/Icon";
import { isFailure, lookOfRun, statusText, toneOf, warningsOf } from "../ui/status";
import { durationOf } from "./Charts";
import { Items } from "./Items";
import { StepDetail } from "./StepDetail";
import { countsText } from "./stepWords";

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
  const { status, progress, itemCounts, condition, retryAtMs } = step;
  if (itemCounts) return countsText(itemCounts);
  if (retryAtMs !== null) return `again at ${formatTime(retryAtMs, { timeStyle: "medium" })}`;
  if (status === "skipped" && condition?.passed === false) return `Skipped: if ${condition.text}`;
  if (status === "running" && progress) return `cell ${progress.cell} of ${progress.cells}`;
  const took = durationOf(step);
  if (status !== "succeeded" || took === null) return statusText(step);
  return warningsOf(step) ? counted(warningsOf(step), "warning") : duration(took);
}

export function Steps(props: {
  steps: Step[];
  ids: Params<"get_result">;
  manifest?: string | null;
}) {
  const { steps, ids, manifest } = props;
  const [chosen, choose] = useState("");
  const shown = steps.find((step) => step.id === chosen) ?? likeliest(steps);
  return (
    <>
      <Graph nodes={steps} inView={shown?.id}>
        {(step) => {
          const [, icon] = lookOfRun(step);
          return (
            <button
              type="button"
              class={`ja-step ja-${toneOf(step)}${step.itemCounts ? " ja-many" : ""}`}
              aria-label={`Step ${step.id}: ${statusText(step)}${step.itemCounts ? `, ${countsText(step.itemCounts)}` : ""}`}
              aria-pressed={step === shown}
              onClick={() => choose(step.id)}
            >
              <strong>
                <Icon name={icon} /> {step.id}
              </strong>
              <span class="ja-help" title={stateText(step)}>
                {stateText(step)}
              </span>
            </button>
          );
        }}
      </Graph>
      {shown && (
        <StepDetail
          key={`${shown.id} ${shown.attempt}`}
          step={shown}
          ids={{ ...ids, step: shown.id }}
          manifest={manifest}
        >
          {shown.itemCounts && (
            <Items
              step={shown}
              counts={shown.itemCounts}
              ids={{ ...ids, step: shown.id }}
              manifest={manifest}
            />
          )}
        </StepDetail>
      )}
    </>
  );
}
