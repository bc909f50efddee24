import type { AutomationSummary } from "../api/operations";

export function nameOf({ title, key }: AutomationSummary): string {
  return title ?? key;
}
