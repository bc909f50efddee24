import type { Occurrence } from "../api/operations";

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
  { view: HomeTab | "removed" } | { view: "new"; path?: string } | AutomationRoute;
