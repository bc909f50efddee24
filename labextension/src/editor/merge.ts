/** Brings their changes into my text. Where we both changed a field, mine stays. */
import { isNode, type Node, visit } from "yaml";
import { isObject, isSame } from "../api/json";
import { mergeComments } from "./comments";
import { type Edit, edited, type Path, parsed, ruleOf, textAt, valueAt, written } from "./document";

export function merged(base: string, mine: string, theirs: string): string {
  const rules = [base, mine, theirs].map(ruleOf);
  // Their text is the source of values, since only the text tells 1.0 from 1.
  const theirDocument = parsed(theirs);

  function* theirEdits(path: Path): Generator<Edit> {
    const versions = rules.map((rule) => valueAt(rule, path));
    const [was, my, their] = versions;
    if (isSame(was, their)) return;
    const parts = partsOf(was, my, their);
    if (parts) {
      for (const part of parts) yield* theirEdits([...path, part]);
    } else if (isSame(was, my)) {
      const node = theirDocument.getIn(["automation", ...path], true);
      yield [path, isNode(node) && !hasAlias(node) ? node : their];
    } else if (path.join() === "trigger,expression") {
      yield [path, mergedCron(versions.map(String))];
    } else if (
      ["formats", "tools", "when", "causes", "attach", "holidays", "closed"].includes(
        String(path.at(-1)),
      ) &&
      path[1] !== "inputs"
    ) {
      yield [path, mergedChoices(versions.map((each) => [each ?? []].flat()))];
    }
  }

  const both = parsed(edited(mine, ...theirEdits([])));
  mergeComments(parsed(base), both, parsed(theirs));
  return written(both, mine);
}

/** Its anchor may be missing from my text. */
function hasAlias(node: Node): boolean {
  let isFound = false;
  visit(node, {
    Alias() {
      isFound = true;
    },
  });
  return isFound;
}

/** The fields or items that can be merged one by one, if there are any. */
function partsOf(was: unknown, my: unknown, their: unknown): Path | undefined {
  if (Array.isArray(was) && Array.isArray(my) && Array.isArray(their)) {
    const areAligned = was.length === my.length && was.length === their.length;
    return areAligned && was.every(isObject) ? [...was.keys()] : undefined;
  }
  if (isSame(was, my) && !(isObject(my) && isObject(their))) return undefined;
  // Half of one kind of trigger and half of another would be neither.
  const isOneKind = textAt(my, "type") === textAt(their, "type");
  const areSections = [my, their].every((each) => each === undefined || isObject(each));
  return isOneKind && areSections
    ? Object.keys({ ...(was as object), ...(their as object) })
    : undefined;
}

/** To the form, an expression is two fields: the time, and the days. */
function mergedCron(expressions: string[]): string | undefined {
  const [was, my, their] = expressions.map((each) =>
    /^(\S+ \S+) (\S+ \S+ \S+)$/.exec(each.trim().replace(/\s+/g, " "))?.slice(1),
  );
  if (!was || !my || !their) return expressions[1];
  return my.map((part, index) => (part === was[index] ? their[index] : part)).join(" ");
}

/** Each choice is a checkbox of its own. */
function mergedChoices([was = [], my = [], their = []]: unknown[][]): unknown[] | undefined {
  const kept = my.filter((each) => their.includes(each) || !was.includes(each));
  const added = their.filter((each) => !was.includes(each) && !my.includes(each));
  return kept.length + added.length ? [...kept, ...added] : undefined;
}
