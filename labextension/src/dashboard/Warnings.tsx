import { CALM_MS, SLOW_MS, useQuery } from "../api/hooks";
import type { AutomationDetail } from "../api/operations";
import { isFrozen } from "../occurrences/Source";
import { Notice } from "../ui/controls";

/** What does not block it, but may make it fail or idle, or run other code than its files have. */
export function Warnings({ automation }: { automation: AutomationDetail }) {
  const { key, definition, target, lastOccurrence: last } = automation;
  const checked = useQuery("validate", { definition }, SLOW_MS);
  const ids = last && isFrozen(target) ? { key, occurrenceId: last.occurrenceId } : null;
  const source = useQuery("get_source", ids, CALM_MS);
  const found = checked.isCurrent && !checked.error ? (checked.data?.diagnostics ?? []) : [];
  const messages = [
    ...found.filter((each) => each.severity === "warning").map((each) => each.message),
    ...(source.error ? [] : (source.data?.warnings ?? [])),
  ];
  return messages.length ? <Notice tone="warning">{messages.join("\n")}</Notice> : null;
}
