import { expect, test } from "vitest";
import type { Standing } from "../api/operations";
import { newsReader } from "./news";

const WELL = { key: "job", effectiveStatus: "active", failures: 0, late: false, failedChecks: 0 };
const RUN = { occurrenceId: "a", status: "succeeded", finishedAtMs: 20, failedChecks: 1 };

/** The page opens at 10, on the first of these. */
function said(...looks: object[]): string[] {
  const newsIn = newsReader();
  return looks
    .map((fields) => ({ ...WELL, recent: [], ...fields }) as unknown as Standing)
    .flatMap((each) => newsIn({ automations: [each], nowMs: 10 }))
    .map(({ message }) => message);
}

test("each success with a failed check is news once", () => {
  const first = { failedChecks: 1, recent: [RUN] };
  const second = { failedChecks: 1, recent: [{ ...RUN, occurrenceId: "b" }, RUN] };
  expect(said({}, first, first, second)).toEqual(Array(2).fill("job ran, but 1 check failed."));
});

test("a check that fails the run is said once, as the failure", () => {
  const recent = [{ ...RUN, status: "failed", summary: "A check failed: x" }];
  expect(said({}, { failures: 1, failedChecks: 1, recent })).toEqual([
    "job failed: A check failed: x",
  ]);
});

test("becoming late is news once", () => {
  expect(said({}, { late: true }, { late: true })).toEqual([expect.stringContaining("is late")]);
});

test("what was so before the page opened, or does not count for health, is no news", () => {
  const old = { late: true, failedChecks: 1, recent: [{ ...RUN, finishedAtMs: 5 }] };
  expect(said(old, old)).toEqual([]);
  expect(said({}, { recent: [RUN] })).toEqual([]);
});

test("a failure is news once", () => {
  const failed = { failures: 1, recent: [{ ...RUN, status: "failed", summary: "x" }] };
  expect(said({}, failed, failed)).toEqual(["job failed: x"]);
  expect(said(failed, failed)).toEqual([]);
});
