/** What a field's text means, by the kind of its input. */
import { LosslessNumber } from "lossless-json";
import { isObject, isSame, readJson, writeJson } from "../api/json";
import { readYaml } from "./document";
import type { InputSpec, Kind } from "./specs";

/** With neither, the input is left out. */
export interface Reading {
  value?: unknown;
  fault?: string;
}

export const DATE_FAULT = "Give a date that exists, with its day, month and year in full.";
export const NUMBER_FAULT = "Give a number, such as 0.7 or 1200, with a point and no comma.";
const FAULTS: Partial<Record<Kind, string>> = {
  whole: "Give a whole number, such as 1200.",
  number: NUMBER_FAULT,
  list: "Give a list, such as [1, 2] or [north, south].",
  mapping: "Give a mapping, such as {north: 1, south: 2}.",
  any: "Close its brackets and quotes. If it is text, put it in double quotes.",
};
const WHOLE = /^[-+]?\d+$/;
const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

export function readTyped(spec: InputSpec, typed: string): Reading {
  const { kind } = spec;
  if (kind === "text") return typed || spec.default !== undefined ? { value: typed } : {};
  const text = typed.trim();
  if (!text) return {};
  if (kind === "date") return isDate(text) ? { value: text } : { fault: DATE_FAULT };
  if (spec.takesNull && /^(null|None)$/.test(text)) return { value: null };
  const value = valueOfKind(kind, typed);
  return value === undefined ? { fault: FAULTS[kind] } : { value };
}

/** A browser takes the year 27 as it comes, on the way to 2027 or in its place. We do not. */
export function isDate(text: string): boolean {
  return /^[1-9]\d{3}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
}

function valueOfKind(kind: Kind, text: string): unknown {
  if (kind === "whole") return WHOLE.test(text.trim()) ? numberIn(text.trim()) : undefined;
  if (kind === "number") return numberIn(text.trim());
  const value = anyValueIn(text);
  if (kind === "list") return Array.isArray(value) ? value : undefined;
  if (kind === "mapping") return isObject(value) ? value : undefined;
  return value;
}

export function readNumber(text: string): number | null {
  return DECIMAL.test(text.trim()) && Number.isFinite(Number(text)) ? Number(text) : null;
}

function numberIn(text: string): unknown {
  if (WHOLE.test(text)) return readJson(String(BigInt(text)));
  const number = readNumber(text);
  if (number === null) return undefined;
  return Number.isInteger(number) ? new LosslessNumber(number.toFixed(1)) : number;
}

/** JSON, or a list or mapping in YAML, or else plain text. Undefined if it is left open. */
function anyValueIn(text: string): unknown {
  try {
    return readJson(text);
  } catch {
    return /^\s*([[{"]|-?\.\d+$)/.test(text) ? readYaml(text) : text;
  }
}

/** The text that `readTyped` would take for this value. */
export function asTyped(value: unknown, kind: Kind = "any"): string {
  if (typeof value !== "string") return writeJson(value);
  const isPlain = kind === "text" || kind === "date" || isSame(anyValueIn(value), value);
  return isPlain ? value : writeJson(value);
}
