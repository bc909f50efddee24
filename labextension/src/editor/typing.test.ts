import { expect, test } from "vitest";
import { writeJson } from "../api/json";
import type { Kind } from "./specs";
import { asTyped, readTyped } from "./typing";

test.each<[Kind, string, string]>([
  ["whole", " 007 ", "7"],
  ["whole", "-9007199254740993", "-9007199254740993"],
  ["number", "2", "2"],
  ["number", "2.", "2.0"],
  ["number", "+.5", "0.5"],
  ["number", "1e3", "1000.0"],
  ["text", "007", '"007"'],
  ["date", "2027-02-28", '"2027-02-28"'],
  ["list", "[a, 1]", '["a",1]'],
  ["mapping", "{a: 1}", '{"a":1}'],
  ["any", "0,7", '"0,7"'],
  ["any", '"[draft"', '"[draft"'],
  ["whole", " ", ""],
])("as %s, %j is %s", (kind, text, json) => {
  const { value, fault } = readTyped({ name: "x", kind }, text);
  expect([writeJson(value), fault]).toEqual([json, undefined]);
});

test.each<[Kind, string]>([
  ["whole", "abc"],
  ["whole", "2.5"],
  ["whole", "1,000"],
  ["whole", "-"],
  ["whole", "null"],
  ["number", "0,7"],
  ["number", "1e"],
  ["number", "1e999"],
  ["number", "0x10"],
  ["date", "2027-02-30"],
  ["date", "2027-13-01"],
  ["date", "0027-02-03"],
  ["date", "20277-02-03"],
  ["list", "[1, 2"],
  ["list", "1, 2"],
  ["mapping", "[1]"],
  ["any", "{a: 1"],
  ["any", '"open'],
])("as %s, %j is a fault", (kind, text) => {
  expect(readTyped({ name: "x", kind }, text)).toEqual({ fault: expect.any(String) });
});

test("an optional number takes None", () => {
  expect(readTyped({ name: "x", kind: "whole", takesNull: true }, "None")).toEqual({ value: null });
});

test.each(["7", "[draft", "true", 'a "b"', ["a"], null])("%j is read as it is shown", (value) => {
  expect(readTyped({ name: "x", kind: "any" }, asTyped(value))).toEqual({ value });
});
