/** What the form knows of an input. Every kind of target describes one by a JSON Schema. */
import { isObject, writeJson } from "../api/json";
import type { Parameter } from "../api/operations";
import { textAt, valueAt } from "./document";

export type Kind = "text" | "date" | "whole" | "number" | "bool" | "list" | "mapping" | "any";

export interface InputSpec {
  name: string;
  kind: Kind;
  takesNull?: boolean;
  /** In its author's words. */
  type?: string;
  help?: string;
  choices?: unknown[];
  /** What a run gets if the input is left out. */
  default?: unknown;
  placeholder?: string;
}

const KINDS: Record<string, Kind> = {
  string: "text",
  integer: "whole",
  number: "number",
  "integer or number": "number",
  boolean: "bool",
  array: "list",
  object: "mapping",
};

function specOfSchema(name: string, schema: unknown): InputSpec {
  const options = [valueAt(schema, ["anyOf"]) ?? schema].flat();
  const typesOf = (option: unknown) => [valueAt(option, ["type"]) ?? "any"].flat();
  const types = new Set(options.flatMap(typesOf));
  const takesNull = types.delete("null");
  const type = [...types].sort().join(" or ");
  const [first, second] = options.filter((each) => typesOf(each).join() !== "null");
  const only = second ? undefined : first;
  const choices = valueAt(only, ["enum"]);
  return {
    name,
    kind: textAt(only, "format") === "date" ? "date" : (KINDS[type] ?? "any"),
    takesNull,
    type: types.has("any") ? undefined : type,
    help: textAt(schema, "description"),
    choices: Array.isArray(choices) ? choices : undefined,
    placeholder: writeJson(valueAt(schema, ["default"])),
  };
}

export function specOfParameter(parameter: Parameter): InputSpec {
  return {
    ...specOfSchema(parameter.name, parameter.valueSchema),
    type: parameter.type ?? undefined,
    help: parameter.help ?? undefined,
    default: parameter.default ?? undefined,
    placeholder: parameter.required ? "Required" : (parameter.defaultSource ?? ""),
  };
}

export function specsOfWorkflow(inputs: Record<string, Record<string, unknown>>): InputSpec[] {
  return Object.entries(inputs).map(([name, schema]) => ({
    ...specOfSchema(name, schema),
    ...(!("default" in schema) && schema.optional !== true && { placeholder: "Required" }),
    default: schema.default,
  }));
}

/** A default here is only a hint: a tool gets what it is given, and no more. */
export function specsOfTool(schema: unknown): InputSpec[] {
  const properties = valueAt(schema, ["properties"]);
  const required = [valueAt(schema, ["required"])].flat();
  return Object.entries(isObject(properties) ? properties : {}).map(([name, property]) => ({
    ...specOfSchema(name, property),
    ...(required.includes(name) && { placeholder: "Required" }),
  }));
}
