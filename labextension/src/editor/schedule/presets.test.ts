import { expect, test } from "vitest";
import { readCron, writeCron } from "./presets";

test.each([
  ["5 * * * *", "hourly"],
  ["30 7 * * *", "daily"],
  ["30 7 * * 1-5", "weekdays"],
  ["45 18 * * 5", "weekly"],
  ["0 6 L * *", "monthly"],
])("%s is %s, and is written back as it was", (expression, preset) => {
  const [found, timing] = readCron(expression);
  expect([found, writeCron(found, timing)]).toEqual([preset, expression]);
});

test("a custom expression hands its time on to a preset", () => {
  const [preset, timing] = readCron("15 6 1,15 * *");
  expect([preset, writeCron("daily", timing)]).toEqual(["cron", "15 6 * * *"]);
});
