import { expect, test } from "vitest";
import { EVENT_FIELDS } from "../api/operations";
import { edited, ruleOf, writeYaml } from "./document";
import { CHAIN_EVENT, likelyField, recordedFields, slotEdits } from "./slotInputs";

test.each([
  ["day", CHAIN_EVENT, "scheduledDate"],
  ["started_at", CHAIN_EVENT, "scheduledAt"],
  ["path", CHAIN_EVENT, "outputPath"],
  ["status", CHAIN_EVENT, "status"],
  ["path", "file.changed", "absolutePath"],
  ["name", "file.changed", "name"],
  ["who", "custom.ready", "who"],
])("the input %s of %s starts as %s", (name, event, field) => {
  expect(likelyField({ name, kind: "text" }, EVENT_FIELDS[event])).toBe(field);
});

test("an input stays on the slot, into a chain and out of it", () => {
  const after = (automation: Record<string, unknown>, becomesChain: boolean) =>
    ruleOf(edited(writeYaml({ automation }), ...slotEdits(automation, becomesChain)))?.action;
  const scheduled = { scheduleInputs: { day: "scheduledDate" } };
  const chained = { eventInputs: { day: "scheduledDate" } };
  expect(after({ action: scheduled }, true)).toEqual(chained);
  expect(after({ trigger: { event: CHAIN_EVENT }, action: chained }, false)).toEqual(scheduled);
});

test("a chain's input is offered what was recorded, by name or else by type", () => {
  const recorded = recordedFields({ "a.rows": 1 }, [{ id: "a", outputs: { rows: 1, names: [] } }]);
  expect(recorded).toEqual(["outputs.a.rows", "outputs.a.names"]);
  expect(likelyField({ name: "names", kind: "list" }, recorded)).toBe("outputs.a.names");
  expect(likelyField({ name: "n", kind: "whole" }, ["key", ...recorded])).toBe("outputs.a.rows");
  expect(likelyField({ name: "n", kind: "whole" }, [])).toBe("outputs.n");
});
