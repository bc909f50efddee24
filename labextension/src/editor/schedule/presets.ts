/** Presets are only a way to read and write a trigger. */
import { textAt, valueAt } from "../document";

export const PRESETS = {
  hourly: "Every hour",
  daily: "Every day",
  weekdays: "Every weekday",
  workdays: "Every working day",
  weekly: "Every week",
  monthly: "Every month",
  firstWorkday: "First working day of the month",
  lastWorkday: "Last working day of the month",
  cron: "Custom (cron)",
  interval: "At an interval",
  once: "Once",
};

type Preset = keyof typeof PRESETS;

export interface Timing {
  minute: string;
  hour: string;
  day: string;
  weekday: string;
}

const USUAL: Timing = { minute: "0", hour: "9", day: "1", weekday: "1" };
const TIME = "(?<minute>[0-5]?\\d) (?<hour>[01]?\\d|2[0-3])";
const SHAPES: Array<[Preset, RegExp]> = [
  ["hourly", /^(?<minute>[0-5]?\d) \* \* \* \*$/],
  ["daily", new RegExp(`^${TIME} \\* \\* \\*$`)],
  ["weekdays", new RegExp(`^${TIME} \\* \\* 1-5$`)],
  ["weekly", new RegExp(`^${TIME} \\* \\* (?<weekday>[0-6])$`)],
  ["monthly", new RegExp(`^${TIME} (?<day>[1-9]|[12]\\d|3[01]|L) \\* \\*$`)],
];

export function readCron(expression: string): [Preset, Timing] {
  for (const [preset, shape] of SHAPES) {
    const match = shape.exec(expression);
    if (match) return [preset, { ...USUAL, ...match.groups }];
  }
  return ["cron", { ...USUAL, ...new RegExp(`^${TIME} `).exec(expression)?.groups }];
}

/** The presets that are a daily expression with `workdays`, and the `nth` of each. */
export const NTH: Record<string, number | undefined> = {
  workdays: undefined,
  firstWorkday: 1,
  lastWorkday: -1,
};

export function isOfWorkdays(preset: string): boolean {
  return Object.hasOwn(NTH, preset);
}

/** Of a cron trigger. */
export function presetOf(trigger: unknown): string {
  const [shape] = readCron(textAt(trigger, "expression"));
  if (shape !== "daily" || valueAt(trigger, ["workdays"]) == null) return shape;
  const nth = valueAt(trigger, ["workdays", "nth"]) ?? undefined;
  return Object.keys(NTH).find((preset) => NTH[preset] === nth) ?? "cron";
}

export function clockOf({ hour, minute }: Timing): string {
  return `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
}

export function writeCron(preset: string, { minute, hour, day, weekday }: Timing): string {
  if (preset === "hourly") return `${minute} * * * *`;
  if (preset === "weekdays") return `${minute} ${hour} * * 1-5`;
  if (preset === "weekly") return `${minute} ${hour} * * ${weekday}`;
  return `${minute} ${hour} ${preset === "monthly" ? day : "*"} * *`;
}
