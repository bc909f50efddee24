/** What tells one occurrence from another. */
import { type JsonObject, writeJson } from "../api/json";
import type { Occurrence } from "../api/operations";
import { instant, slotTime } from "../ui/format";

/** What says most about each of the engine's own events, which have many fields. */
const TELLING_FIELDS: Record<string, string[]> = {
  "file.changed": ["path"],
  "occurrence.finished": ["key", "status", "scheduledDate"],
};
const MAX_VALUE_LENGTH = 200;

export function isSlot({ cause }: Pick<Occurrence, "cause">): boolean {
  return cause === "schedule" || cause === "backfill";
}

/** In the schedule's zone. Requests and events can come seconds apart. */
export function whenText(run: Pick<Occurrence, "cause" | "scheduledAtMs" | "timezone">): string {
  return (isSlot(run) ? slotTime : instant)(run.scheduledAtMs, run.timezone);
}

/** Empty if none failed. */
export function failedChecksText({ checks = [] }: Pick<Occurrence, "checks">): string {
  return checks.flatMap(({ passed, message }) => (passed === false ? [message] : [])).join(" ");
}

function valuesText(values: JsonObject): string {
  return Object.entries(values)
    .map(([name, value]) => {
      const json = writeJson(value);
      return `${name} = ${json.length > MAX_VALUE_LENGTH ? `${json.slice(0, MAX_VALUE_LENGTH)}…` : json}`;
    })
    .join(", ");
}

export function fieldsText({ name, fields }: { name: string; fields: JsonObject }): string {
  const telling = TELLING_FIELDS[name]?.filter((field) => field in fields);
  return valuesText(
    telling?.length ? Object.fromEntries(telling.map((field) => [field, fields[field]])) : fields,
  );
}

type Caused = Pick<Occurrence, "cause" | "continues" | "event" | "oneOffInputs" | "skipped">;

/** Such as `On request, with top_n = 5`. */
export function causeText({ cause, continues, event, oneOffInputs, skipped }: Caused): string {
  if (continues) return "In reply to you";
  const isSeveral = (skipped?.count ?? 0) > 1; // The first event's fields would pass for all.
  const fields = event && !isSeveral ? fieldsText(event) : "";
  const named = `${event?.name ?? "an event"}${fields && `: ${fields}`}`;
  const why = {
    schedule: "On schedule",
    backfill: "Backfill",
    event: `After ${named}`,
    manual: event ? `On request, for ${named}` : "On request",
  }[cause];
  return oneOffInputs ? `${why}, with ${valuesText(oneOffInputs)}` : why;
}
