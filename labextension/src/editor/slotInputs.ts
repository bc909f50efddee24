/** A chain has no slot of its own: its date is that of the run which it follows. */
import type { JsonObject } from "../api/json";
import type { Step } from "../api/operations";
import { type Edit, namesAt, textAt } from "./document";
import type { InputSpec } from "./specs";

export const CHAIN_EVENT = "occurrence.finished";
export const SLOT_FIELDS = ["scheduledDate", "scheduledAt"];

export const RECORDED = "outputs.";

/** How a chain names what a run recorded. */
export function recordedFields(
  outputs: JsonObject,
  steps: Array<Pick<Step, "id" | "outputs">>,
): string[] {
  const ofSteps = steps.flatMap((step) => Object.keys(step.outputs).map((n) => `${step.id}.${n}`));
  return [...new Set([...Object.keys(outputs), ...ofSteps])].map((name) => RECORDED + name);
}

export function isChain(rule: unknown): boolean {
  return textAt(rule, "trigger", "event") === CHAIN_EVENT;
}

/** Keeps inputs on the slot while a trigger becomes a chain, or stops being one. */
export function slotEdits(rule: JsonObject, becomesChain: boolean): Edit[] {
  if (isChain(rule) === becomesChain) return [];
  const sections = ["scheduleInputs", "eventInputs"];
  const [from = "", to = ""] = becomesChain ? sections : sections.reverse();
  return namesAt(rule, "action", from).flatMap((name): Edit[] => {
    const field = textAt(rule, "action", from, name);
    if (!SLOT_FIELDS.includes(field)) return [];
    return [
      [["action", from, name], undefined],
      [["action", to, name], field],
    ];
  });
}

/** The event's field that an input most likely wants. A custom event may have any. */
export function likelyField({ name, kind }: InputSpec, fields: string[] | undefined) {
  if (!fields) return name;
  const recorded = fields.filter((each) => each.startsWith(RECORDED));
  const namesake = recorded.find((each) => each.endsWith(`.${name}`));
  if (namesake) return namesake;
  // The event's own fields are all text.
  if (!["text", "date", "any"].includes(kind)) return recorded[0] ?? RECORDED + name;
  // `path` starts at the workspace's root, so a notebook in a subfolder could not open it.
  if (fields.includes(name) && name !== "path") return name;
  const isDate = kind === "date" || /(^|_)(day|date)($|_)/i.test(name);
  const wanted = [
    "absolutePath",
    isDate && "scheduledDate",
    /time|_at$/i.test(name) && "scheduledAt",
    /path|file/i.test(name) && "outputPath",
  ];
  return wanted.find((each) => each && fields.includes(each)) || fields[0];
}
