import { expect, test } from "vitest";
import { ApiError } from "./connection";
import { carryOut, type PlanParams } from "./plans";

const serverWith =
  (planHash: string) =>
  async ({ dryRun, expectedPlanHash }: PlanParams) => {
    if (!dryRun && expectedPlanHash !== planHash) throw new ApiError("stale_plan", "It changed.");
    return { planHash, dryRun };
  };
const shown = { planHash: "shown", dryRun: true };

test("a plan that still holds is done", async () => {
  const reply = { planHash: "shown", dryRun: false };
  expect(await carryOut(shown, serverWith("shown"))).toEqual({ reply });
});

test("one that has changed is shown again", async () => {
  const reply = { planHash: "other", dryRun: true };
  expect(await carryOut(shown, serverWith("other"))).toEqual({ reply, isRevised: true });
});

test("any other refusal is passed on", async () => {
  const refuse = () => Promise.reject(new ApiError("forbidden", "You may not."));
  await expect(carryOut(shown, refuse)).rejects.toThrow("You may not.");
});
