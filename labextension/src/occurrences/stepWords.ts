/** What is said of a step, an item, and their tries. */
import { type Attempt, FAILURES, type Step } from "../api/operations";
import { counted } from "../ui/format";

type Counts = Record<string, number>;
type Try = Pick<Attempt, "attempt" | "repeat">;

/** Trouble first, then what is under way. */
const ORDER = [...FAILURES, "running", "queued", "waiting", "succeeded", "skipped", "cancelled"];

export function statusesIn(counts: Counts): Step["status"][] {
  return [...new Set(ORDER)].filter((status) => counts[status]) as Step["status"][];
}

export function totalOf(counts: Counts, statuses: readonly string[] = Object.keys(counts)): number {
  return statuses.reduce((sum, status) => sum + (counts[status] ?? 0), 0);
}

/** Such as "1 of 12 failed". */
export function countsText(counts: Counts): string {
  const all = totalOf(counts);
  const part = (count: number, what: string) =>
    `${count.toLocaleString()} of ${all.toLocaleString()} ${what}`;
  const failed = totalOf(counts, FAILURES);
  const left = totalOf(counts, ["waiting", "queued", "running"]);
  if (left) return part(all - left, failed ? `ended, ${failed.toLocaleString()} failed` : "ended");
  if (failed) return part(failed, "failed");
  const succeeded = counts.succeeded ?? 0;
  return succeeded === all ? counted(all, "item") : part(succeeded, "succeeded");
}

export function isBefore(one: Try, other: Try): boolean {
  return (one.attempt - other.attempt || one.repeat - other.repeat) < 0;
}

/** A step's own `retry` makes several tries within one attempt of its occurrence. */
export function tryText({ attempt, repeat }: Try, all: Try[]): string {
  const hasSeveral = all.some((each) => each.attempt === attempt && each.repeat > 0);
  return `Attempt ${attempt}${hasSeveral ? `, try ${repeat + 1}` : ""}`;
}
