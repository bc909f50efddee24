import { expect, test } from "vitest";
import { edited, ruleOf, writeYaml } from "../document";
import { PRESETS, presetOf } from "./presets";
import { editsBetween, remembered, triggerFor, untried } from "./switching";

const NOW_MS = Date.parse("2027-03-01T23:30Z");
const DAILY = { type: "cron", expression: "30 7 * * *", timezone: "Asia/Tokyo" };
const FULL = `automation:
  trigger:
    type: cron
    expression: 30 7 * * * # Before the shops open
    timezone: Asia/Tokyo # Head office
    end: 2027-06-30 # The contract
    workdays:
      holidays: JP # Not the exchange's
      nth: -1
`;

function after(text: string, ...presets: string[]): string {
  let tried = untried("UTC");
  return presets.reduce((before, preset) => {
    const trigger = ruleOf(before)?.trigger;
    tried = remembered(tried, trigger);
    return edited(before, ...editsBetween(["trigger"], trigger, triggerFor(preset, tried, NOW_MS)));
  }, text);
}

function triggerAfter(trigger: object, ...presets: string[]) {
  return ruleOf(after(writeYaml({ automation: { trigger } }), ...presets))?.trigger;
}

test.each(Object.keys(PRESETS).filter((each) => each !== "hourly"))(
  "going to %s and back loses no field and no comment",
  (preset) => {
    const text = after(FULL, preset, "lastWorkday");
    expect(ruleOf(text)).toEqual(ruleOf(FULL));
    expect(text.match(/#.*/g)?.sort()).toEqual(FULL.match(/#.*/g)?.sort());
  },
);

test.each(Object.keys(PRESETS).slice(0, 8))("%s reads back as itself", (preset) => {
  expect(presetOf(ruleOf(after(FULL, preset))?.trigger)).toBe(preset);
  expect(presetOf(triggerAfter(DAILY, preset))).toBe(preset);
});

test("a preset changes only its own lines", () => {
  expect(after(FULL, "firstWorkday")).toBe(FULL.replace("nth: -1", "nth: 1"));
  expect(after(FULL, "weekly")).toBe(FULL.replace("* * *", "* * 1").replace("      nth: -1\n", ""));
});

test("passing through the presets of working days leaves nothing behind", () => {
  expect(triggerAfter(DAILY, "workdays")).toEqual({ ...DAILY, workdays: {} });
  const monthly = triggerAfter(DAILY, "workdays", "weekly", "firstWorkday", "monthly");
  expect(monthly).toEqual({ ...DAILY, expression: "30 7 1 * *" });
});

test("once starts as tomorrow, in the trigger's zone and at its time", () => {
  const once = { type: "once", at: "2027-03-03T07:30", timezone: "Asia/Tokyo" };
  expect(triggerAfter(DAILY, "once")).toEqual(once);
});

test("an interval keeps the zone and the end, and gets no zone that it did not have", () => {
  const hourly = { type: "interval", every: "1h", timezone: "Asia/Tokyo", end: "2027-06-30" };
  expect(ruleOf(after(FULL, "interval"))?.trigger).toEqual(hourly);
  const bare = { type: "interval", every: "2h" };
  expect(triggerAfter(bare, "cron", "interval")).toEqual(bare);
});

test("a working day that no preset has is custom", () => {
  expect(presetOf({ ...DAILY, workdays: { nth: 3 } })).toBe("cron");
});

test("working days outlast their last field, and so does its comment", () => {
  const gone = ["holidays", "nth"].map((name) => ["trigger", "workdays", name]);
  const text = gone.reduce((before, path) => edited(before, [path, undefined]), FULL);
  expect(ruleOf(text)?.trigger).toEqual({ ...DAILY, end: "2027-06-30", workdays: {} });
  expect(text).toContain("# Not the exchange's");
});
