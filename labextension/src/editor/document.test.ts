import { expect, test } from "vitest";
import { readJson } from "../api/json";
import { declarationText, edited, readYaml, ruleOf, valueAt } from "./document";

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
