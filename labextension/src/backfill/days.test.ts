import { expect, test } from "vitest";
import { lastWeek } from "./days";

test.each([
  ["", "", "2027-03-13", "2027-03-20"],
  ["2027-03-18", "2027-04-30", "2027-03-18", "2027-03-20"],
  ["2027-01-01", "2027-01-31", "2027-01-24", "2027-01-31"],
  ["2027-04-01", "", "2027-03-13", "2027-03-20"],
])("a schedule from %j to %j is offered %s to %s", (first, last, from, to) => {
  expect(lastWeek("2027-03-20", first, last)).toEqual({ from, to });
});
