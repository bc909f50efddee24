import { Notification } from "@jupyterlab/apputils";
import { CHANGED_EVENT, type Connection } from "../api/connection";
import type { Outcome } from "../api/operations";
import { poll } from "../api/presence";
import { nameOf } from "../dashboard/Controls";
import type { Route } from "../dashboard/route";
import { isFailure } from "../ui/status";

const CHECK_EVERY_MS = 10_000;
const MAX_TOASTS = 3;
const SHOW_FOR_MS = 15_000;

/** By slot, since a backfill's are recorded later but lie in the past. */
function newestFailure(outcomes: Outcome[]): Outcome | undefined {
  return outcomes
    .filter((each) => isFailure(each) && !each.rehearsal)
    .sort((a, b) => b.scheduledAtMs - a.scheduledAtMs)[0];
}

/** A toast for each automation that fails or becomes blocked while this page is open. It waits for those who are away. */
export function announceFailures(connection: Connection, show: (route: Route) => void): void {
  let sinceMs: number | undefined;
  const counts = new Map<string, number>();
  const blocked = new Set<string>();

  function toast(message: string, route: Route) {
    Notification.error(message, {
      autoClose: SHOW_FOR_MS,
      actions: [{ label: "Show", callback: () => show(route) }],
    });
  }

  async function check() {
    const page = await connection.call("overview", {});
    const isFirstLook = sinceMs === undefined;
    sinceMs ??= page.nowMs;
    const news: Array<[string, Route]> = [];
    for (const automation of page.automations) {
      const { key, failures } = automation;
      if (automation.effectiveStatus !== "dependency_blocked") blocked.delete(key);
      else if (!blocked.has(key)) {
        blocked.add(key);
        const message = `${nameOf(automation)} is blocked: ${automation.statusMessage}`;
        if (!isFirstLook) news.push([message, { view: "occurrences", key }]);
      }
      // The server alone knows which failures count.
      const isWorse = failures > 0 && failures !== counts.get(key);
      counts.set(key, failures);
      const failure = isWorse && newestFailure(automation.recent);
      if (!failure || (failure.finishedAtMs ?? 0) <= sinceMs) continue;
      const { occurrenceId, summary } = failure;
      news.push([
        `${nameOf(automation)} failed: ${summary}`,
        { view: "occurrences", key, occurrenceId },
      ]);
    }
    if (news.length) window.dispatchEvent(new Event(CHANGED_EVENT)); // So that the views agree.
    if (news.length > MAX_TOASTS) toast("Several automations failed.", { view: "list" });
    else for (const [message, route] of news) toast(message, route);
  }

  poll(async () => {
    await check().catch(() => {}); // JupyterLab itself says when its server has gone.
    return CHECK_EVERY_MS;
  });
}
