import type { Connection } from "../api/connection";
import type { Occurrence } from "../api/operations";
import type { Subject } from "../workflow/useManifest";

export const TABS = {
  occurrences: "Occurrences",
  upcoming: "Upcoming",
  backfill: "Backfill",
  state: "State",
  edit: "Edit",
};

/** Where in an automation's history someone is. Empty means the start of it, unfiltered. */
export interface HistoryPlace {
  occurrenceId?: string;
  status?: Occurrence["status"] | "";
  /** Of the pages walked so far. */
  cursors?: string[];
}

export interface AutomationRoute extends HistoryPlace {
  view: keyof typeof TABS;
  key: string;
}

export const HOME_TABS = {
  list: "Automations",
  agenda: "Upcoming",
  library: "Library",
  channels: "Channels",
};

/** The views that list automations, and what the way back to each is called. */
export const LISTS = {
  list: "All automations",
  agenda: "All upcoming runs",
  removed: "Removed automations",
};

export type HomeTab = keyof typeof HOME_TABS;

/** Where in the dashboard someone is. It is JSON, so that it can outlast a reload. */
export type Route =
  | { view: HomeTab | "removed" }
  | { view: "new"; path?: string }
  | { view: "workflow"; subject: Subject }
  | AutomationRoute;

/** A file's automation, or a draft if it has none. With several, the list is to be searched for it. */
export async function routeToSchedule(connection: Connection, path: string): Promise<Route> {
  // If the server is away, the editor says so in place.
  const found = await connection.call("overview", { under: path, limit: 2 }).catch(() => null);
  const [first, second] = found?.automations ?? [];
  if (second) return { view: "list" };
  return first ? { view: "edit", key: first.key } : { view: "new", path };
}
