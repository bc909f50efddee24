import type { Occurrence } from "../api/operations";
import { isFailure, isUnfinished } from "../ui/status";

/** With none chosen, the newest is shown. But a failure, or a run being watched, is not taken away. */
export function followed<T extends Pick<Occurrence, "occurrenceId" | "status">>(
  shown: T | undefined,
  rows: T[],
): T | undefined {
  const now = rows.find((row) => row.occurrenceId === shown?.occurrenceId) ?? shown;
  return now && (isFailure(now) || isUnfinished(now)) ? now : rows[0];
}
