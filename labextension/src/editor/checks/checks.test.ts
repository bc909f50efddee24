import { expect, test } from "vitest";
import { appending, edited, ruleOf } from "../document";
import { readComparison, writeComparison } from "./comparison";
import { CHECKS, checksOf, failing, rewording } from "./declared";

const NAMES = ["outputs.rows", "duration"];

test.each([
  ["outputs.rows >= -1.5", -1.5, false],
  ["outputs.rows > 0.07 * previous.outputs.rows", 7, true],
  ["duration <= previous.duration", 100, true],
])("%s fills the pickers, and is written back as it was", (text, amount, isShare) => {
  const comparison = readComparison(text, NAMES);
  expect(comparison).toMatchObject({ amount, isShare });
  expect(comparison && writeComparison(comparison)).toBe(text);
});

test.each([
  "outputs.rows > 0 and duration < 5",
  "outputs.rows > 1 + previous.outputs.rows",
  "outputs.rows > 2 ** previous.outputs.rows",
  "outputs.rows > previous.duration",
  "0 < outputs.rows < 5",
  "outputs.other > 0",
  "",
])("%j is free text", (text) => expect(readComparison(text, NAMES)).toBeNull());

test.each([
  "a > 1 # Why",
  "{that: a > 1} # Why",
  "\n    - a > 1 # Why",
  "\n    - that: a > 1 # Why",
])("a check written as %j is edited without losing its comment", (written) => {
  let text = `automation:\n  checks: ${written}\n`;
  text = edited(text, rewording(ruleOf(text), 0, "a > 2"));
  text = edited(text, failing(ruleOf(text), 0, true));
  text = edited(text, appending(ruleOf(text), CHECKS, "b"));
  expect(checksOf(ruleOf(text))).toEqual([
    { that: "a > 2", fail: true },
    { that: "b", fail: false },
  ]);
  expect(text).toContain("# Why");
});
