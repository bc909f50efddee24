import { hasCode } from "../api/connection";
import { writeJson } from "../api/json";
import { namesAt, textAt, valueAt } from "../editor/document";
import type { InputSpec } from "../editor/specs";

export function isAboutInputs(error: unknown): error is Error {
  return hasCode(error, "invalid_event_mapping", "invalid_definition");
}

/** The server places a fault in the declaration, but here it lies in what was typed. */
export function inFormsTerms(error: unknown): unknown {
  if (!isAboutInputs(error)) return error;
  return new Error(error.message.replace(/^automation\.action\.\w*inputs(\.|: )/gim, ""));
}

/** The inputs that one run may be given, each starting from what it would otherwise get. */
export function runInputs(action: unknown, ofTarget: InputSpec[]): InputSpec[] {
  const known = new Map(ofTarget.map((spec) => [spec.name, spec]));
  const given = ["eventInputs", "inputs", "scheduleInputs"].flatMap((s) => namesAt(action, s));
  const secrets = namesAt(action, "secretInputs");
  const names = [...new Set([...known.keys(), ...given])].filter((n) => !secrets.includes(n));
  return names.map((name) => {
    const spec: InputSpec = known.get(name) ?? { name, kind: "any" };
    const helped = (note: string) => [spec.help, note].filter(Boolean).join(" · ");
    const declared = valueAt(action, ["inputs", name]);
    const field = textAt(action, "eventInputs", name);
    if (field) return { ...spec, help: helped(`Usually the event’s ${field}`) };
    if (textAt(action, "scheduleInputs", name)) {
      const help = helped("Left empty, it comes from the schedule");
      return { ...spec, default: undefined, placeholder: "", help };
    }
    if (declared === undefined) return spec;
    return { ...spec, default: declared, placeholder: writeJson(declared) };
  });
}
