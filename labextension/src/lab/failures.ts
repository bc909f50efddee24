import { Notification } from "@jupyterlab/apputils";
import { CHANGED_EVENT, messageOf } from "../api/connection";
import type { HeldKernel } from "../api/operations";
import { poll } from "../api/presence";
import type { Route } from "../dashboard/route";
import { debug, idsOf } from "../holds/debug";
import type { LabHost } from "./banner";
import { type News, newsReader } from "./news";

const CHECK_EVERY_MS = 10_000;
const MAX_TOASTS = 3;
const SHOW_FOR_MS = 15_000;

/** A toast for each automation that gets into trouble while this page is open. It waits for those who are away. */
export function announceFailures(host: LabHost, show: (route: Route) => void): void {
  const newsIn = newsReader();

  function toast(tone: News["tone"], message: string, route: Route, held?: HeldKernel) {
    const actions = [{ label: "Show", callback: () => show(route) }];
    if (held) {
      const callback = () =>
        debug(host, idsOf(held, held)).catch((error) =>
          Notification.error(messageOf(error), { autoClose: SHOW_FOR_MS }),
        );
      actions.unshift({ label: "Debug", callback });
    }
    Notification[tone](message, { autoClose: SHOW_FOR_MS, actions });
  }

  async function check() {
    const page = await host.connection.call("overview", {});
    const news = newsIn(page);
    if (news.length) window.dispatchEvent(new Event(CHANGED_EVENT)); // So that the views agree.
    if (news.length > MAX_TOASTS) {
      const what = news.every(({ tone }) => tone === "error") ? "failed" : "need attention";
      return toast("error", `Several automations ${what}.`, { view: "list" });
    }
    for (const { tone, message, ...place } of news) {
      const held = page.held.find((each) => each.occurrenceId === place.occurrenceId);
      toast(tone, message, { view: "occurrences", ...place }, held);
    }
  }

  poll(async () => {
    await check().catch(() => {}); // JupyterLab itself says when its server has gone.
    return CHECK_EVERY_MS;
  });
}
