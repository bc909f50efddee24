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
  completed: ["Completed", "flag", "neutral"],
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

const LATE: Look = ["Late", "clock", "warning"];

function failedChecksLook(count: number): Look {
  return [`${counted(count, "check")} failed`, "close", "warning"];
}

/** What a run or an automation fell short of, whatever its status. */
function shortfallsOf(subject: Outcome | Step | Item | AutomationSummary): Look[] {
  if (!("late" in subject)) return [];
  const { late, failedChecks } = subject;
  return [...(late ? [LATE] : []), ...(failedChecks ? [failedChecksLook(failedChecks)] : [])];
}

function marksOf(run: Outcome | Step | Item): Look[] {
  const marks = shortfallsOf(run);
  const count = warningsOf(run);
  if ("rehearsal" in run && run.rehearsal) marks.unshift(["Rehearsal", "flask", "neutral"]);
  if (count) marks.push([counted(count, "warning"), "warning", "warning"]);
  return marks;
}

/** Such as "Succeeded, late, 2 warnings". */
export function lookOfRun(run: Outcome | Step | Item): Look {
  const [, icon, tone] = lookOf("queued");
  const isWaiting = "inClusterQueue" in run && run.inClusterQueue;
  return isWaiting ? ["Job queued", icon, tone] : lookOf(run.status);
}

export function statusText(run: Outcome | Step | Item): string {
  return [lookOfRun(run)[0], ...marksOf(run).map(([text]) => text.toLowerCase())].join(", ");
}

/** A success that is late, or has warnings or a failed check, does not look like a clean one. */
export function toneOf(run: Outcome | Step | Item): string {
  const [, , tone] = lookOfRun(run);
  const isMarred = shortfallsOf(run).length || (run.status === "succeeded" && warningsOf(run));
  return isMarred && tone !== "error" ? "warning" : tone;
}

function Badges({ looks }: { looks: Look[] }) {
  return (
    <span class="ja-run-status">
      {looks.map((look) => (
        <Badge key={look[0]} look={look} />
      ))}
    </span>
  );
}

/** A status, and what qualifies it. */
export function RunStatus({ run }: { run: Outcome | Step | Item }) {
  const [text, icon, tone] = lookOfRun(run);
  const isMarred = tone === "good" && shortfallsOf(run).length > 0;
  return <Badges looks={[[text, icon, isMarred ? "warning" : tone], ...marksOf(run)]} />;
}

function healthOf(automation: AutomationSummary): Look[] {
  const { attention, effectiveStatus, failures } = automation;
  const own = HEALTH[effectiveStatus];
  if (effectiveStatus === "removed") return [own];
  const shortfalls = shortfallsOf(automation);
  if (attention) return [["Needs attention", "warning", "warning"], ...shortfalls];
  if (effectiveStatus === "active") {
    if (failures) return [["Failing", "cross", "error"], ...shortfalls];
    return shortfalls.length ? shortfalls : [own];
  }
  // No later slot will put this right.
  if (effectiveStatus === "completed" && failures) return [own, STATUSES.failed, ...shortfalls];
  return [own, ...shortfalls];
}

export function HealthBadge({ automation }: { automation: AutomationSummary }) {
  return <Badges looks={healthOf(automation)} />;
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
  const late = real.filter((each) => each.late).length;
  const doubted = real.filter((each) => each.failedChecks).length;
  const tried = outcomes.length - real.length;
  const label = [
    real.length && `${real.filter(isFailure).length} of the last ${real.length} failed`,
    late && `${late} late`,
    doubted && `${doubted} failed a check`,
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
