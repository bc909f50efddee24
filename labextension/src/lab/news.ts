/** What has gone wrong since the page last looked. */
import type { Outcome, OverviewPage, Standing } from "../api/operations";
import { nameOf } from "../dashboard/names";
import { counted } from "../ui/format";
import { isFailure } from "../ui/status";

export interface News {
  tone: "error" | "warning";
  message: string;
  key: string;
  occurrenceId?: string;
}

/** By slot, since a backfill's are recorded later but lie in the past. */
function newest({ recent }: Standing, isWanted: (outcome: Outcome) => boolean) {
  return recent
    .filter((each) => isWanted(each) && !each.rehearsal)
    .sort((a, b) => b.scheduledAtMs - a.scheduledAtMs)[0];
}

const isDoubtful = (run: Outcome) => run.status === "succeeded" && run.failedChecks > 0;

/** The server alone knows which runs count, so each piece of news needs its word on the automation. */
function* newsOf(now: Standing, before: Standing | undefined, sinceMs: number): Generator<News> {
  const [{ key }, name] = [now, nameOf(now)];
  const isFresh = (run?: Outcome): run is Outcome => (run?.finishedAtMs ?? 0) > sinceMs;
  const about = (run: Outcome | undefined, tone: News["tone"], what: string): News => {
    return { tone, message: `${name} ${what}`, key, occurrenceId: run?.occurrenceId };
  };

  const isBlocked = (each?: Standing) => each?.effectiveStatus === "dependency_blocked";
  if (isBlocked(now) && !isBlocked(before)) {
    yield about(undefined, "error", `is blocked: ${now.statusMessage}`);
  }
  const failure = newest(now, isFailure);
  if (now.failures > 0 && now.failures !== before?.failures && isFresh(failure)) {
    yield about(failure, "error", `failed: ${failure.summary}`);
  }
  const checked = newest(now, (run) => run.status === "succeeded" || run.failedChecks > 0);
  const isKnown = before?.recent.some(
    (run) => run.occurrenceId === checked?.occurrenceId && isDoubtful(run),
  );
  if (now.failedChecks > 0 && isFresh(checked) && isDoubtful(checked) && !isKnown) {
    yield about(checked, "warning", `ran, but ${counted(checked.failedChecks, "check")} failed.`);
  }
  if (now.late && !before?.late) {
    const late = newest(now, (run) => run.late);
    yield about(late, "warning", "is late: it had not succeeded by its deadline.");
  }
}

/** Gives a function to call with each overview. What the first one shows is no news. */
export function newsReader(): (page: Pick<OverviewPage, "automations" | "nowMs">) => News[] {
  let openedMs: number | undefined;
  const seen = new Map<string, Standing>();
  return ({ automations, nowMs }) => {
    const sinceMs = openedMs;
    openedMs ??= nowMs;
    return automations.flatMap((now) => {
      const before = seen.get(now.key);
      seen.set(now.key, now);
      return sinceMs === undefined ? [] : [...newsOf(now, before, sinceMs)];
    });
  };
}
