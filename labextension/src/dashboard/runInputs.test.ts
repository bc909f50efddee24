import { expect, test } from "vitest";
import type { InputSpec } from "../editor/specs";
import { runInputs } from "./runInputs";

const ofTarget: InputSpec[] = [
  { name: "limit", kind: "whole", default: 10 },
  { name: "day", kind: "date", default: "2020-01-01" },
  { name: "token", kind: "text" },
];

test("each starts from what a run would get, and a secret is not offered", () => {
  const action = {
    inputs: { limit: 0 },
    scheduleInputs: { day: "scheduledDate" },
    secretInputs: { token: "TOKEN" },
  };
  expect(runInputs(action, ofTarget).map((each) => [each.name, each.default])).toEqual([
    ["limit", 0],
    ["day", undefined],
  ]);
});

test("one that only the declaration names is offered too", () => {
  expect(runInputs({ eventInputs: { file: "path" } }, [])).toEqual([
    { name: "file", kind: "any", help: "Usually the event’s path" },
  ]);
});
