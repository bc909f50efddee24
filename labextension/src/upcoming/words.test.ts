import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { moment } from "../ui/format";
import { slotNotes } from "./words";

beforeAll(() => void vi.stubGlobal("navigator", { languages: ["en-GB"] }));
afterAll(() => void vi.unstubAllGlobals());

const BERLIN = "Europe/Berlin";
const slot = (iso: string, timezone: string | null) => ({
  key: "job",
  title: null,
  scheduledAtMs: Date.parse(iso),
  timezone,
  count: 1,
  lastAtMs: null,
});

test("a slot gives its own time only where that differs", () => {
  expect(slotNotes(slot("2027-01-04T14:00Z", "Europe/Paris"), BERLIN)).toBe("");
  expect(slotNotes(slot("2027-01-04T14:00Z", null), BERLIN)).toBe("");
  expect(slotNotes(slot("2027-01-04T14:00Z", "America/New_York"), BERLIN)).toBe(
    "09:00 in America/New_York",
  );
  expect(slotNotes(slot("2027-01-05T03:00Z", "America/New_York"), BERLIN)).toMatch(
    /^Mon,? 4 Jan.* 22:00 in America\/New_York$/,
  );
});

test("a folded row says how many it stands for", () => {
  const lastAtMs = Date.parse("2027-01-04T22:55Z");
  const folded = { ...slot("2027-01-03T23:00Z", "UTC"), count: 288, lastAtMs };
  expect(slotNotes(folded, BERLIN)).toBe("288 runs until 23:55");
});

test("the two passes of a repeated hour differ, and no other time is labelled", () => {
  const times = ["00:30", "01:30", "02:30"].map((time) =>
    moment(Date.parse(`2027-10-31T${time}Z`), BERLIN).replace(/.*, /, ""),
  );
  expect(times).toEqual(["02:30 CEST", "02:30 CET", "03:30"]);
});
