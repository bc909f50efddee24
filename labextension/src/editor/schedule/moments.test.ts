import { expect, test } from "vitest";
import { readMoment } from "./moments";

test("pickers show a date, with or without a time", () => {
  expect(readMoment("2027-03-01")).toEqual({ date: "2027-03-01", time: "" });
  expect(readMoment("2027-03-01 18:00")).toEqual({ date: "2027-03-01", time: "18:00" });
});

test.each(["2027-03-01T18:00:30", "2027-03-01T18:00Z", "2027-02-30", "2027-03-01T24:00", "soon"])(
  "%s stays text",
  (text) => expect(readMoment(text)).toBeNull(),
);
