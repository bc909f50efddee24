/** The YAML text is the draft. The form reads it and edits it in place, so comments survive. */
import { LosslessNumber } from "lossless-json";
import {
  Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  parseDocument,
  Scalar,
} from "yaml";
import { isObject, isSame, type JsonObject } from "../api/json";
import { DEFAULTS } from "../api/operations";
import { handOnComments, inheritComments } from "./comments";

export type Path = Array<string | number>;
export type Edit = [path: Path, value: unknown];

const READING = { intAsBigInt: true, merge: true };
const WRITING = { lineWidth: 0, flowCollectionPadding: false };

function toYamlNumber(_: unknown, value: unknown): unknown {
  if (!(value instanceof LosslessNumber)) return value;
  if (/^-?\d+$/.test(value.value)) return BigInt(value.value);
  return Object.assign(new Scalar(Number(value.value)), { minFractionDigits: 1 });
}

function fromYamlNumber(_: unknown, value: unknown): unknown {
  if (typeof value !== "bigint") return value;
  return Number.isSafeInteger(Number(value)) ? Number(value) : new LosslessNumber(String(value));
}

export function writeYaml(value: unknown): string {
  return new Document(value, toYamlNumber, { aliasDuplicateObjects: false }).toString(WRITING);
}

export function parsed(text: string): Document {
  return parseDocument(text, READING);
}

/** In the style of `original`, whose lines stay as they are unless their content has changed. */
export function written(document: Document, original: string): string {
  const style = {
    ...WRITING,
    indent: /^(?:automation|workflow):.*\n(?:\s*#.*\n|\n)*( +)/m.exec(original)?.[1]?.length ?? 2,
    indentSeq: !/^( *)\w+:\n\1- /m.test(original),
  };
  const fresh = document.toString(style);
  const before = parsed(original).toString(style).split("\n");
  const spelt = original.replace(/\n?$/, "\n").split("\n");
  const spellings = new Map(
    spelt.length === before.length ? before.map((l, n) => [l, spelt[n]]) : [],
  );
  const respelt = fresh.replace(/.+/g, (line) => spellings.get(line) ?? line);
  const checked = parsed(respelt);
  return !checked.errors.length && checked.toString(style) === fresh ? respelt : fresh;
}

/** Undefined if the text is not YAML. */
export function readYaml(text: string): unknown {
  const document = parsed(text);
  try {
    return document.errors.length ? undefined : document.toJS({ reviver: fromYamlNumber });
  } catch {
    return undefined; // An alias without its anchor.
  }
}

export function valueAt(value: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (inner, step) =>
      (isObject(inner) || Array.isArray(inner)) && Object.hasOwn(inner, step)
        ? (inner as JsonObject)[step]
        : undefined,
    value,
  );
}

export function textAt(value: unknown, ...path: Path): string {
  const found = valueAt(value, path);
  return found == null || isObject(found) ? "" : String(found);
}

/** A list of one may be written without brackets. */
export function listAt(rule: unknown, path: Path): string[] {
  return [valueAt(rule, path) ?? []].flat().map(String);
}

/** Where an item is, in a list that may be written without brackets. */
export function itemPath(rule: unknown, path: Path, index: number): Path {
  return Array.isArray(valueAt(rule, path)) ? [...path, index] : path;
}

/** The other items stay as they are written, with their comments. */
export function appending(rule: unknown, path: Path, item: unknown): Edit {
  const old = valueAt(rule, path);
  if (Array.isArray(old)) return [[...path, old.length], item];
  return [path, old == null ? [item] : [old, item]];
}

export function namesAt(value: unknown, ...path: Path): string[] {
  const found = valueAt(value, path);
  return isObject(found) ? Object.keys(found) : [];
}

/** The `automation` section, if the text has one. */
export function ruleOf(text: string): JsonObject | null {
  const rule = valueAt(readYaml(text), ["automation"]);
  return isObject(rule) ? rule : null;
}

export function isScheduled(rule: unknown): boolean {
  return ["cron", "interval", "once"].includes(textAt(rule, "trigger", "type"));
}

/** Paths start in the `automation` section. Undefined deletes, with any section left empty. */
export function edited(text: string, ...edits: Edit[]): string {
  return editedIn("automation", text, edits);
}

export function editedIn(section: string, text: string, edits: Edit[]): string {
  const document = parsed(text);
  for (const [inSection, value] of edits) {
    const path = [section, ...inSection];
    makeParents(document, path);
    if (value === undefined) prune(document, path);
    else put(document, path, value);
  }
  return written(document, text);
}

/** Edits of one field in a row. */
export interface Streak {
  field: string;
  start: string;
  text: string;
}

/** Each starts from the text before the first, so a field that is cleared and retyped keeps its place. */
export function editStreak(
  last: Streak | undefined,
  text: string,
  edits: Edit[],
  section = "automation",
): Streak {
  const field = JSON.stringify(edits.map(([path]) => path));
  const isItem = edits.some(([path]) => typeof path.at(-1) === "number"); // Items move up.
  const start = !isItem && last?.field === field && last.text === text ? last.start : text;
  return { field, start, text: editedIn(section, start, edits) };
}

function put(document: Document, path: Path, value: unknown) {
  const old = document.getIn(path, true);
  const node = document.createNode(value, toYamlNumber);
  if (isNode(old)) inheritComments(old, node);
  if (isCollection(old) && isCollection(node)) node.flow = old.flow;
  document.setIn(path, node);
}

function makeParents(document: Document, path: Path) {
  for (let length = 1; length < path.length; length++) {
    const parent = path.slice(0, length);
    const node = document.getIn(parent, true);
    const empty = typeof path[length] === "number" ? [] : {};
    if (isCollection(node)) continue;
    const content = isAlias(node) ? valueAt(document.toJS(), parent) : empty;
    put(document, parent, typeof content === "object" ? content : empty);
  }
}

function prune(document: Document, path: Path) {
  const parent = document.getIn(path.slice(0, -1), true);
  if (!isCollection(parent)) return;
  const index = parent.items.findIndex(
    (item, position) => String(isPair(item) ? item.key : position) === String(path.at(-1)),
  );
  if (index >= 0) {
    handOnComments(parent, index);
    parent.items.splice(index, 1);
  }
  const isListItem = isMap(parent) && typeof path.at(-2) === "number";
  // Even empty, `workdays` closes the weekend.
  const mayGo = !isListItem && path.slice(1, -1).join() !== "trigger,workdays";
  if (!parent.items.length && mayGo && path.length > 2) prune(document, path.slice(0, -1));
}

export function defaultsFor(rule: unknown): JsonObject {
  const types = `${textAt(rule, "trigger", "type")} ${textAt(rule, "action", "type")}`;
  return DEFAULTS[types] ?? {};
}

/** A normalised declaration as someone would write it: without what goes without saying. */
export function declarationText(definition: JsonObject): string {
  const rule = { ...(definition.automation as JsonObject) };
  for (const [section, defaults] of Object.entries(defaultsFor(rule))) {
    const fields = Object.entries(rule[section] ?? {}).filter(
      ([name, value]) => !isSame(value, valueAt(defaults, [name])),
    );
    rule[section] = fields.length ? Object.fromEntries(fields) : undefined;
  }
  if (isSame(rule.notify, [])) rule.notify = undefined;
  return writeYaml({ ...definition, automation: rule });
}
