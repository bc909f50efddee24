import { Notification } from "@jupyterlab/apputils";
import { CHANGED_EVENT, type Connection } from "../api/connection";
import { poll } from "../api/presence";
import type { Route } from "../dashboard/route";
import { type News, newsReader } from "./news";

const CHECK_EVERY_MS = 10_000;
const MAX_TOASTS = 3;
const SHOW_FOR_MS = 15_000;

/** A toast for each automation that gets into trouble while this page is open. It waits for those who are away. */
export function announceFailures(connection: Connection, show: (route: Route) => void): void {
  const newsIn = newsReader();

  function toast(tone: News["tone"], message: string, route: Route) {
    Notification[tone](message, {
      autoClose: SHOW_FOR_MS,
      actions: [{ label: "Show", callback: () => show(route) }],
    });
  }

  async function check() {
    const news = newsIn(await connection.call("overview", {}));
    if (news.length) window.dispatchEvent(new Event(CHANGED_EVENT)); // So that the views agree.
    if (news.length > MAX_TOASTS) {
      const what = news.every(({ tone }) => tone === "error") ? "failed" : "need attention";
      return toast("error", `Several automations ${what}.`, { view: "list" });
    }
    for (const { tone, message, ...place } of news) {
      toast(tone, message, { view: "occurrences", ...place });
    }
  }

  poll(async () => {
    await check().catch(() => {}); // JupyterLab itself says when its server has gone.
    return CHECK_EVERY_MS;
  });
}
