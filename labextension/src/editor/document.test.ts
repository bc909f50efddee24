import { expect, test } from "vitest";
import { readJson } from "../api/json";
import { declarationText, edited, editStreak, readYaml, ruleOf, valueAt } from "./document";

const TEXT = `# For the board
automation:
  key: sales # Never rename it
  action:
    inputs: {top: 3}
`;

test("an edit keeps comments and style", () => {
  expect(edited(TEXT, [["action", "inputs", "top"], 4])).toBe(TEXT.replace("3", "4"));
});

test("deleting the last field takes its empty sections along", () => {
  expect(ruleOf(edited(TEXT, [["action", "inputs", "top"], undefined]))).toEqual({ key: "sales" });
});

test.each(["2.0", "9007199254740993"])("the number %s is written as it was typed", (digits) => {
  expect(edited(TEXT, [["n"], readJson(digits)])).toContain(`n: ${digits}\n`);
});

test("an edit under an alias leaves its anchor alone", () => {
  const text = edited("automation:\n  a: &both {n: 1}\n  b: *both\n", [["b", "n"], 2]);
  expect(ruleOf(text)).toEqual({ a: { n: 1 }, b: { n: 2 } });
});

test.each(["a: [", "a: *nowhere", "a: 1\na: 2"])("%j is not YAML", (text) => {
  expect(readYaml(text)).toBeUndefined();
});

test("a name that every object inherits is no field", () => {
  expect(valueAt({}, ["constructor"])).toBeUndefined();
});

test("a stored declaration is shown without its defaults", () => {
  const chosen = { key: "a", trigger: { type: "manual" }, action: { type: "notebook.run" } };
  const automation = { ...chosen, policy: { overlap: "queue" }, notify: [] };
  expect(ruleOf(declarationText({ automation }))).toEqual(chosen);
});

test("a value's own comment outlasts its change", () => {
  expect(edited(TEXT, [["key"], "other"])).toBe(TEXT.replace("sales", "other"));
});

test.each([undefined, { type: "manual" }])("the comments in a section outlast %j", (trigger) => {
  const text = "automation:\n  # A\n  trigger: # B\n    type: cron # C\n    # D\n  key: a\n";
  const after = edited(text, [["trigger"], trigger]);
  expect(ruleOf(after)).toEqual({ trigger, key: "a" });
  expect(after.match(/#.*/g)?.sort()).toEqual(["# A", "# B", "# C", "# D"]);
});

test("a field that is cleared and retyped keeps its place and its comment", () => {
  const cleared = editStreak(undefined, TEXT, [[["key"], undefined]]);
  expect(cleared.text).toContain("# Never rename it");
  const retyped = editStreak(cleared, cleared.text, [[["key"], "other"]]);
  expect(retyped.text).toBe(TEXT.replace("sales", "other"));
});

test("deleting the first item twice deletes two", () => {
  const once = editStreak(undefined, "automation: {notify: [a, b, c]}", [
    [["notify", 0], undefined],
  ]);
  const twice = editStreak(once, once.text, [[["notify", 0], undefined]]);
  expect(ruleOf(twice.text)).toEqual({ notify: ["c"] });
});

test("an edit leaves the spelling of other lines, and takes up their indentation", () => {
  const text =
    "automation:\n    key:   a   # Mine\n    action:\n        n: { a: 1 }\n        top: 3\n";
  expect(edited(text, [["action", "top"], 4], [["title"], "T"])).toBe(
    `${text.replace("3", "4")}    title: T\n`,
  );
});

test("a list that is not indented stays so", () => {
  const text = "automation:\n  notify:\n  - channel: a\n    attach: html\n";
  expect(edited(text, [["notify", 0, "channel"], "b"])).toBe(text.replace(": a", ": b"));
});
