import { expect, test } from "vitest";
import { specsOfTool } from "./specs";

const DATE = { type: "string", format: "date" };

test.each([
  [{ type: "integer" }, { kind: "whole", takesNull: false }],
  [{ type: ["integer", "number"] }, { kind: "number" }],
  [{ type: ["array", "null"] }, { kind: "list", takesNull: true }],
  [{ anyOf: [DATE, { type: ["null"] }] }, { kind: "date", takesNull: true }],
  [{ anyOf: [DATE, { type: "string" }] }, { kind: "text" }],
  [{ anyOf: [{ type: "integer" }, {}] }, { kind: "any" }],
  [{ anyOf: [{ enum: ["a", 1] }, { type: "null" }] }, { choices: ["a", 1] }],
  [true, { kind: "any" }],
])("the schema %j gives %j", (x, spec) => {
  expect(specsOfTool({ properties: { x } })).toMatchObject([spec]);
});
