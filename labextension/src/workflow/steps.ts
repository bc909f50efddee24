/** A manifest's steps as they are being written, so perhaps with faults, and edits that span them. */
import { isObject, isSame, writeJson } from "../api/json";
import type { StepSource } from "../api/operations";
import {
  type Edit,
  listAt,
  namesAt,
  type Path,
  readYaml,
  textAt,
  valueAt,
} from "../editor/document";
import type { InputSpec } from "../editor/specs";
import { type Reading, readTyped } from "../editor/typing";
import type { Node } from "../graph/layout";

const TARGETS = [["notebook"], ["tool", "id"], ["prompt", "path"], ["operation"]];
const ORIGIN = ["automationKey", "occurrenceId", "scheduledAt"];
const KEYWORDS =
  /^(False|None|True|and|as|assert|async|await|break|class|continue|def|del|elif|else|except|finally|for|from|global|if|import|in|is|lambda|nonlocal|not|or|pass|raise|return|try|while|with|yield)$/;

export function stepsOf(workflow: unknown): unknown[] {
  const steps = valueAt(workflow, ["steps"]);
  return Array.isArray(steps) ? steps : [];
}

export function idOf(step: unknown): string {
  return textAt(step, "id");
}

export function needsOf(step: unknown): string[] {
  return listAt(step, ["needs"]);
}

/** The ids of all the steps that must end before this one. */
export function ancestorsOf(steps: unknown[], step: unknown): Set<string> {
  const found = new Set(needsOf(step));
  for (const id of found) {
    for (const need of needsOf(steps.find((each) => idOf(each) === id))) found.add(need);
  }
  return found;
}

export interface Drawn extends Node {
  does: string;
  index: number;
}

/** Without what no graph can show: a shared id, an unknown need, or the need that closes a cycle. */
export function drawable(steps: unknown[]): Drawn[] {
  const ids = steps.map(idOf);
  const nodes = steps.map((step, index) => {
    const marks = ["if", "forEach"].filter((name) => valueAt(step, [name]) != null);
    const target = TARGETS.map((path) => textAt(step, ...path)).join("");
    const id = idOf(step);
    return {
      id: id && ids.indexOf(id) === index ? id : `${id} (${index + 1})`,
      needs: [] as string[],
      does: [...marks, target].join(" · "),
      index,
    };
  });
  for (const node of nodes) {
    for (const need of needsOf(steps[node.index])) {
      const other = nodes.find(({ id }) => id === need);
      if (other && other !== node && !ancestorsOf(nodes, other).has(node.id)) node.needs.push(need);
    }
  }
  return nodes;
}

/** Letter case aside, since each id names a folder. */
export function idFault(steps: unknown[], index: number, id: string): string | undefined {
  if (!/^[A-Za-z0-9][\w-]{0,63}$/.test(id)) return "Use up to 64 letters, digits, _ and -.";
  const isTaken = steps.some((s, n) => n !== index && idOf(s).toLowerCase() === id.toLowerCase());
  return isTaken ? "Another step has this id." : undefined;
}

/** As an expression names it. */
function member(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) && !KEYWORDS.test(name) ? `.${name}` : `['${name}']`;
}

function renamedInCondition(text: string, from: string, to: string): string {
  // Text in quotes is matched too, so that it is passed over.
  const names = /(?<![\w.])steps(?:\.(\w+)|\[\s*(["'])(.*?)\2\s*\])|"[^"]*"|'[^']*'/g;
  return text.replace(names, (all, dotted, _, quoted) =>
    (dotted ?? quoted) === from ? `steps${member(to)}` : all,
  );
}

function renamedInReferences(text: string, from: string, to: string): string {
  return text.replace(/\$\$\{|(\$\{\s*steps\.)([\w-]+)/g, (all, start, id) =>
    id === from ? `${start}${to}` : all,
  );
}

/** One edit for each text that changes, so that what is around it stays as it was written. */
function textEdits(value: unknown, path: Path, change: (text: string) => string): Edit[] {
  if (typeof value === "string") return change(value) === value ? [] : [[path, change(value)]];
  const inner = Array.isArray(value) ? [...value.entries()] : [];
  return [...inner, ...Object.entries(isObject(value) ? value : {})].flatMap(([name, each]) =>
    textEdits(each, [...path, name], change),
  );
}

/** Needs, references and conditions follow. */
export function renaming(steps: unknown[], index: number, to: string): Edit[] {
  const from = idOf(steps[index]);
  const own: Edit = [["steps", index, "id"], to];
  if (steps.some((step, n) => n !== index && idOf(step) === from)) return [own]; // They mean that one.
  const changes: Record<string, (text: string) => string> = {
    needs: (id) => (id === from ? to : id),
    inputs: (text) => renamedInReferences(text, from, to),
    forEach: (text) => renamedInReferences(text, from, to),
    if: (text) => renamedInCondition(text, from, to),
  };
  const following = steps.flatMap((step, n) =>
    Object.entries(changes).flatMap(([field, change]) =>
      textEdits(valueAt(step, [field]), ["steps", n, field], change),
    ),
  );
  return [own, ...following];
}

/** A step with no needs can have no `runIf`. */
export function needing(index: number, needs: string[]): Edit[] {
  if (needs.length) return [[["steps", index, "needs"], needs]];
  return ["needs", "runIf"].map((field) => [["steps", index, field], undefined]);
}

/** Those that needed it come to need what it needed, so the order of the rest holds. */
export function removing(steps: unknown[], index: number): Edit[] {
  if (steps.length === 1) return [[["steps"], []]];
  const gone = steps[index];
  const isShared = steps.some((step, n) => n !== index && idOf(step) === idOf(gone));
  const mended = steps.flatMap((step, n) => {
    const needs = needsOf(step).flatMap((id) => (id === idOf(gone) ? needsOf(gone) : [id]));
    const isAffected = n !== index && !isShared && !isSame(needs, needsOf(step));
    return isAffected ? needing(n, [...new Set(needs)]) : [];
  });
  return [...mended, [["steps", index], undefined]];
}

/** What a step may read, for a value and for a condition. */
export function offersFor(workflow: unknown, index: number, sources: Record<string, StepSource>) {
  const steps = stepsOf(workflow);
  const step = steps[index];
  const ofSteps = [...ancestorsOf(steps, step)].flatMap((id) => {
    const outputs = listAt(sources, [id, "outputs"]).map((name) => ["outputs", name]);
    return [...outputs, ["status"], ["outputPath"]].map((rest) => ["steps", id, ...rest]);
  });
  const known = [...namesAt(workflow, "inputs").map((name) => ["inputs", name]), ...ofSteps];
  const own = valueAt(step, ["forEach"]) == null ? [] : [["item"], ["index"]];
  const reference = (parts: string[]) => `\${${parts.join(".")}}`;
  return {
    inputs: [...own, ...known, ...ORIGIN.map((name) => ["origin", name])].map(reference),
    lists: known.filter((parts) => parts[0] === "inputs" || parts[2] === "outputs").map(reference),
    conditions: [...own, ...known].map(([first, ...rest]) => first + rest.map(member).join("")),
  };
}

/** A field of any kind takes a reference. */
export function readStepValue(spec: InputSpec, typed: string): Reading {
  const hasReference = /^\s*\$(\{|$)/.test(typed);
  return hasReference ? { value: typed } : readTyped({ ...spec, default: undefined }, typed);
}

export function isManifestName(path: string): boolean {
  return /\.(ya?ml|json)$/i.test(path);
}

/** The form writes YAML, which a `.json` file may not hold. */
export function inSyntaxOf(path: string, text: string): string {
  return /\.json$/i.test(path) ? `${writeJson(readYaml(text), 2)}\n` : text;
}
