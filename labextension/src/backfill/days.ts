/** Days are text such as 2027-03-28. */
import { isoDate } from "../ui/format";

const DAY_MS = 86_400_000;

export function shiftedDate(day: string, by: number): string {
  return isoDate(Date.parse(day) + by * DAY_MS, "UTC");
}

/** The last week of a schedule's past, kept within its first and last day if it has them. */
export function lastWeek(today: string, first: string, last: string) {
  const to = last && last < today ? last : today;
  const from = shiftedDate(to, -7);
  return { from: from < first && first <= to ? first : from, to };
}

/** By bisection, since midnight itself can be skipped by a clock change. */
export function startOfDay(day: string, zone: string): number {
  let [before, within] = [Date.parse(day) - DAY_MS, Date.parse(day) + DAY_MS];
  while (within - before > 1) {
    const middle = Math.floor((before + within) / 2);
    if (isoDate(middle, zone) < day) before = middle;
    else within = middle;
  }
  return Math.max(within, 0);
}
