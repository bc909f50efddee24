import { isDate } from "../typing";

/** Null for what a date and a time picker could not show in full, such as seconds or an offset. */
export function readMoment(text: string): { date: string; time: string } | null {
  if (!text) return { date: "", time: "" };
  const [, date = "", time = ""] = /^(.{10})(?:[T ]((?:[01]\d|2[0-3]):[0-5]\d))?$/.exec(text) ?? [];
  return isDate(date) ? { date, time } : null;
}

export function writeMoment(date: string, time: string): string | undefined {
  return date ? date + (time && `T${time}`) : undefined;
}
