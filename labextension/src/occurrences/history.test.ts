import { expect, test } from "vitest";
import type { Occurrence } from "../api/operations";
import { followed } from "./following";
import { causeText, whenText } from "./words";

const run = (occurrenceId: string, status: Occurrence["status"]) => ({ occurrenceId, status });

test.each([
  ["failed", "failed", "old"],
  ["running", "running", "old"],
  ["running", "failed", "old"],
  ["running", "succeeded", "new"],
  ["succeeded", "succeeded", "new"],
] as const)("one that was %s and is %s gives the pane to the %s", (was, is, shown) => {
  const rows = [run("new", "succeeded"), run("old", is)];
  expect(followed(run("old", was), rows)?.occurrenceId).toBe(shown);
});

test("a failure stays when newer rows push it off the page", () => {
  expect(followed(run("old", "failed"), [run("new", "failed")])?.occurrenceId).toBe("old");
});

const plain = { continues: null, event: null, oneOffInputs: null, skipped: null };
const file = { name: "file.changed", fields: { path: "a.csv", size: "9" }, causes: [] };

test.each([
  [{ cause: "schedule" }, "On schedule"],
  [{ cause: "manual", oneOffInputs: { n: 5, who: "5" } }, 'On request, with n = 5, who = "5"'],
  [{ cause: "event", event: file }, 'After file.changed: path = "a.csv"'],
  [{ cause: "manual", event: file }, 'On request, for file.changed: path = "a.csv"'],
  [
    { cause: "event", event: file, skipped: { count: 2, fromMs: 0, toMs: 1 } },
    "After file.changed",
  ],
  [{ cause: "event" }, "After an event"],
] as const)("a cause in words: %j", (fields, text) => {
  expect(causeText({ ...plain, ...(fields as Pick<Occurrence, "cause">) })).toBe(text);
});

test("a slot has its own zone's date and name, and a request has seconds", () => {
  const at = { scheduledAtMs: Date.parse("2020-03-01T20:30:15Z"), timezone: "Asia/Tokyo" };
  expect(whenText({ ...at, cause: "schedule" })).toMatch(/\b2\b.*05:30 (GMT\+9|JST)/);
  expect(whenText({ ...at, cause: "manual" })).toMatch(/05:30:15 (GMT\+9|JST)/);
});
