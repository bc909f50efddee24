/** From one preset to another, keeping every field that the new one can hold. */
import { isObject, isSame, type JsonObject } from "../../api/json";
import { shiftedDate } from "../../backfill/days";
import { isoDate } from "../../ui/format";
import { type Edit, type Path, textAt } from "../document";
import { clockOf, isOfWorkdays, NTH, presetOf, readCron, writeCron } from "./presets";

const FIELDS: Record<string, string[]> = {
  cron: ["expression", "timezone", "start", "end", "workdays"],
  interval: ["every", "timezone", "start", "end"],
  once: ["at", "timezone"],
};

/** Kept while other kinds of trigger are tried, so that coming back loses nothing. */
export interface Tried {
  /** Each as the last trigger that could hold it had it. */
  fields: JsonObject;
  /** The last that there were, even if a preset has since left them out. */
  workdays?: JsonObject;
  hadIntervalWithoutZone?: boolean;
}

export function untried(timezone: string): Tried {
  return { fields: { expression: "0 9 * * *", every: "1h", timezone } };
}

export function remembered(tried: Tried, trigger: unknown): Tried {
  const type = textAt(trigger, "type");
  if (!isObject(trigger) || !Object.hasOwn(FIELDS, type)) return tried;
  const timezone = trigger.timezone ?? tried.fields.timezone;
  return {
    fields: { ...tried.fields, ...fieldsOf(type, trigger), timezone },
    workdays: isObject(trigger.workdays) ? trigger.workdays : tried.workdays,
    hadIntervalWithoutZone: type === "interval" ? !trigger.timezone : tried.hadIntervalWithoutZone,
  };
}

function fieldsOf(type: string, from: JsonObject): JsonObject {
  return Object.fromEntries((FIELDS[type] ?? []).map((name) => [name, from[name]]));
}

export function triggerFor(preset: string, tried: Tried, nowMs: number): JsonObject {
  const { fields } = tried;
  const [, timing] = readCron(textAt(fields, "expression"));
  if (preset === "once") {
    const tomorrow = shiftedDate(isoDate(nowMs, textAt(fields, "timezone") || "UTC"), 1);
    const at = fields.at ?? `${tomorrow}T${clockOf(timing)}`;
    return { type: "once", ...fieldsOf("once", fields), at };
  }
  if (preset === "interval") {
    const needsZone = !tried.hadIntervalWithoutZone || fields.start || fields.end;
    const timezone = needsZone ? fields.timezone : undefined;
    return { type: "interval", ...fieldsOf("interval", fields), timezone };
  }
  const cron = { type: "cron", ...fieldsOf("cron", fields) };
  if (preset === "cron") return cron;
  return { ...cron, expression: writeCron(preset, timing), workdays: workdaysFor(preset, tried) };
}

function workdaysFor(preset: string, { fields, workdays }: Tried): unknown {
  if (isOfWorkdays(preset)) return { ...workdays, nth: NTH[preset] };
  if (preset === "daily") return undefined; // Or it would not be every day.
  if (!isOfWorkdays(presetOf(fields))) return fields.workdays;
  // What the last preset brought goes with it, and what the user added stays.
  const { nth: _, ...added } = workdays ?? {};
  return Object.keys(added).length ? added : undefined;
}

/** Field by field, so that comments stay beside the fields that stay. */
export function editsBetween(path: Path, old: unknown, next: unknown): Edit[] {
  if (!isObject(old) || !isObject(next)) return isSame(old, next) ? [] : [[path, next]];
  return Object.keys({ ...next, ...old }).flatMap((name) =>
    editsBetween([...path, name], old[name], next[name]),
  );
}
