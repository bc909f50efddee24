/** The YAML text is the draft. The form reads it and edits it in place, so comments survive. */
import { LosslessNumber } from "lossless-json";
import { Document, isAlias, isCollection, isMap, parseDocument, Scalar } from "yaml";
import { isObject, isSame, type JsonObject } from "../api/json";
import { DEFAULTS } from "../api/operations";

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

/** Undefined if the text is not YAML. */
export function readYaml(text: string): unknown {
  const document = parseDocument(text, READING);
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
  return ["cron", "interval"].includes(textAt(rule, "trigger", "type"));
}

/** Paths start in the `automation` section. Undefined deletes, with any section left empty. */
export function edited(text: string, ...edits: Edit[]): string {
  const document: Document = parseDocument(text, READING);
  for (const [inRule, value] of edits) {
    const path = ["automation", ...inRule];
    makeParents(document, path);
    if (value === undefined) prune(document, path);
    else document.setIn(path, document.createNode(value, toYamlNumber));
  }
  return document.toString(WRITING);
}

function makeParents(document: Document, path: Path) {
  for (let length = 1; length < path.length; length++) {
    const parent = path.slice(0, length);
    const node = document.getIn(parent, true);
    const empty = typeof path[length] === "number" ? [] : {};
    if (isCollection(node)) continue;
    const content = isAlias(node) ? valueAt(document.toJS(), parent) : empty;
    document.setIn(parent, document.createNode(typeof content === "object" ? content : empty));
  }
}

function prune(document: Document, path: Path) {
  document.deleteIn(path);
  const parent = document.getIn(path.slice(0, -1), true);
  const isEmpty = isCollection(parent) && !parent.items.length;
  const isListItem = isMap(parent) && typeof path.at(-2) === "number";
  if (isEmpty && !isListItem && path.length > 2) prune(document, path.slice(0, -1));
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

/** Brings their changes into my text. Where we both changed a field, mine stays. */
export function merged(base: string, mine: string, theirs: string): string {
  const rules = [base, mine, theirs].map(ruleOf);
  // Their text is the source of values, since only the text tells 1.0 from 1.
  const theirDocument = parseDocument(theirs, READING);
  function* theirEdits(path: Path): Generator<Edit> {
    const [was, my, their] = rules.map((rule) => valueAt(rule, path));
    if (isSame(was, their)) return;
    // Half of one kind of trigger and half of another would be neither.
    const isOneKind = textAt(my, "type") === textAt(their, "type");
    if (isSame(was, my)) {
      yield [path, theirDocument.getIn(["automation", ...path], true)];
    } else if (isOneKind && [my, their].every((each) => each === undefined || isObject(each))) {
      for (const name of Object.keys({ ...(was as JsonObject), ...(their as JsonObject) })) {
        yield* theirEdits([...path, name]);
      }
    }
  }
  return edited(mine, ...theirEdits([]));
}
