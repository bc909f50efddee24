import { expect, test } from "vitest";
import { edited, ruleOf } from "./document";
import { attaching, choosingBody, TROUBLE, troubleOf } from "./notifications";

const draft = (type: string, when: string) =>
  `automation:\n  action: {type: ${type}, formats: html}\n  notify: [{when: ${when}}]\n`;

test.each([
  ["[recovered, failed, blocked]", ["succeeded"]],
  ["failed", ["failed", "succeeded"]],
  ["succeeded", "succeeded"],
])("a report is sent at a success, given %s", (when, after) => {
  const text = draft("notebook.run", when);
  const rule = ruleOf(edited(text, ...choosingBody(ruleOf(text), 0, "report")));
  expect(rule?.notify).toEqual([{ when: after, body: "report" }]);
});

test.each([
  ["notebook.run", ["html", "pdf"]],
  ["workflow.start", "html"],
])("what a %s attaches is made", (type, formats) => {
  const text = draft(type, "failed");
  const rule = ruleOf(
    edited(text, ...attaching(ruleOf(text), 0, ["pdf", "notebook", " *.csv", ""])),
  );
  expect(rule).toEqual({
    action: { type, formats },
    notify: [{ when: "failed", attach: ["pdf", "notebook", "*.csv"] }],
  });
});

test("a new notification is also sent for the deadline and the checks that there are", () => {
  expect(troubleOf({})).toEqual(TROUBLE);
  const rule = { policy: { deadline: "30m" }, checks: "outputs.rows > 0" };
  expect(troubleOf(rule)).toEqual([...TROUBLE, "late", "check_failed"]);
});
