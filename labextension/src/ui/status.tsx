import {
  type AutomationSummary,
  FAILURES,
  type Item,
  type Occurrence,
  type Outcome,
  type Step,
  UNFINISHED,
} from "../api/operations";
import { counted, slotTime } from "./format";
import { Icon, type IconName } from "./Icon";

type Look = [text: string, icon: IconName, tone: string];

export const STATUSES: Record<Occurrence["status"], Look> = {
  queued: ["Queued", "clock", "neutral"],
  running: ["Running", "spinner", "info"],
  succeeded: ["Succeeded", "check", "good"],
  failed: ["Failed", "cross", "error"],
  timed_out: ["Timed out", "hourglass", "error"],
  cancelled: ["Cancelled", "barred", "neutral"],
  skipped: ["Skipped", "skip", "neutral"],
  outcome_unknown: ["Outcome unknown", "question", "warning"],
};

type Stated = Pick<Step, "status">;

export function lookOf(status: Step["status"]): Look {
  return status === "waiting" ? ["Waiting", "dots", "neutral"] : STATUSES[status];
}

const HEALTH: Record<AutomationSummary["effectiveStatus"], Look> = {
  active: ["Active", "check", "good"],
  paused: ["Paused", "pause", "neutral"],
  dependency_blocked: ["Blocked", "warning", "error"],
  source_disabled: ["Disabled", "barred", "neutral"],
  removed: ["Removed", "bin", "neutral"],
};

export function isUnfinished(occurrence: Stated | null | undefined): boolean {
  return UNFINISHED.some((status) => status === occurrence?.status);
}

export function isFailure({ status }: Stated): boolean {
  return FAILURES.some((failure) => failure === status);
}

function Badge({ look: [text, icon, tone] }: { look: Look }) {
  return (
    <span class={`ja-badge ja-${tone}`}>
      <Icon name={icon} />
      {text}
    </span>
  );
}

export function StatusBadge({ status }: Stated) {
  return <Badge look={lookOf(status)} />;
}

export function warningsOf(run: Outcome | Step | Item): number {
  return "kind" in run ? run.warnings.length : run.warningCount;
}

/** Such as "Succeeded, rehearsal, 2 warnings". */
export function statusText(run: Outcome | Step | Item): string {
  const count = warningsOf(run);
  const marks = [isRehearsal(run) && "rehearsal", count && counted(count, "warning")];
  return [lookOf(run.status)[0], ...marks].filter(Boolean).join(", ");
}

function isRehearsal(run: Outcome | Step | Item): boolean {
  return "rehearsal" in run && run.rehearsal;
}

/** A success with warnings does not look like a clean one. */
export function toneOf(run: Outcome | Step | Item): string {
  return run.status === "succeeded" && warningsOf(run) ? "warning" : lookOf(run.status)[2];
}

/** A status, and what qualifies it. */
export function RunStatus({ run }: { run: Outcome | Step | Item }) {
  const count = warningsOf(run);
  return (
    <span class="ja-run-status">
      <StatusBadge status={run.status} />
      {isRehearsal(run) && <Badge look={["Rehearsal", "flask", "neutral"]} />}
      {count > 0 && <Badge look={[counted(count, "warning"), "warning", "warning"]} />}
    </span>
  );
}

export function HealthBadge({ automation }: { automation: AutomationSummary }) {
  const { attention, effectiveStatus, failures } = automation;
  if (attention) return <Badge look={["Needs attention", "warning", "warning"]} />;
  if (failures && effectiveStatus === "active") {
    return <Badge look={["Failing", "cross", "error"]} />;
  }
  return <Badge look={HEALTH[effectiveStatus]} />;
}

export function PackBadge({ automation: { source } }: { automation: AutomationSummary }) {
  return source.pack ? <Badge look={[`Pack ${source.pack}`, "box", "neutral"]} /> : null;
}

export function ProgressBar(props: { occurrence: Occurrence | Step | Item }) {
  const { progress, status } = props.occurrence;
  if (!progress || status !== "running") return null;
  return (
    <span class="ja-progress">
      <progress aria-label="Progress" value={progress.cell - 0.5} max={progress.cells} />
      cell {progress.cell} of {progress.cells}
    </span>
  );
}

/** Oldest on the left. Trouble is taller and a rehearsal hollow, so colour is not the only sign. */
export function Strip({ outcomes }: { outcomes: Outcome[] }) {
  if (!outcomes.length) return null;
  const real = outcomes.filter((each) => !each.rehearsal);
  const warned = real.filter(warningsOf).length;
  const tried = outcomes.length - real.length;
  const label = [
    real.length && `${real.filter(isFailure).length} of the last ${real.length} failed`,
    warned && `${warned} had warnings`,
    tried && counted(tried, "rehearsal"),
  ];
  return (
    <span class="ja-strip" role="img" aria-label={label.filter(Boolean).join(", ")}>
      {outcomes.toReversed().map((each) => (
        <i
          key={each.occurrenceId}
          class={`ja-${toneOf(each)}${each.rehearsal ? " ja-rehearsal" : ""}`}
          title={`${statusText(each)}, ${slotTime(each.scheduledAtMs, each.timezone)}`}
        />
      ))}
    </span>
  );
}
