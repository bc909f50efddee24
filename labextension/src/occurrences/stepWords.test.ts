import { expect, test } from "vitest";
import { countsText, isBefore, statusesIn, tryText } from "./stepWords";

test.each([
  [{}, "0 items"],
  [{ succeeded: 12 }, "12 items"],
  [{ succeeded: 10, failed: 1, timed_out: 1 }, "2 of 12 failed"],
  [{ succeeded: 3, skipped: 9 }, "3 of 12 succeeded"],
  [{ succeeded: 3, failed: 1, running: 2, waiting: 6 }, "4 of 12 ended, 1 failed"],
])("the counts %j read %s", (counts, text) => {
  expect(countsText(counts)).toBe(text);
});

test("failures are listed first", () => {
  expect(statusesIn({ succeeded: 9, running: 1, failed: 2 })).toEqual([
    "failed",
    "running",
    "succeeded",
  ]);
});

test("tries are ordered and named within their attempt", () => {
  const now = { attempt: 2, repeat: 0 };
  const all = [{ attempt: 1, repeat: 0 }, { attempt: 1, repeat: 1 }, now];
  expect(all.map((each) => isBefore(each, now))).toEqual([true, true, false]);
  expect(all.map((each) => tryText(each, all))).toEqual([
    "Attempt 1, try 1",
    "Attempt 1, try 2",
    "Attempt 2",
  ]);
});
