import { expect, test } from "vitest";
import { readJson } from "../api/json";
import { type Edit, edited, ruleOf, valueAt } from "./document";
import { merged } from "./merge";

const BASE = `automation:
  key: sales
  trigger: {type: cron, expression: 0 9 * * *}
  action:
    inputs:
      top: 3 # Fits a slide
    formats: [html]
  notify:
    - channel: team
      when: [failed]
`;

function both(path: Edit[0], mine: unknown, theirs: unknown): unknown {
  const text = merged(BASE, edited(BASE, [path, mine]), edited(BASE, [path, theirs]));
  return valueAt(ruleOf(text), path);
}

test.each([
  ["30 7 * * *", "0 9 * * 1-5", "30 7 * * 1-5"],
  ["0 9 * * 1-5", "30 7 * * *", "30 7 * * 1-5"],
  ["30 9 * * *", "0 7 * * *", "30 9 * * *"],
  ["0 9 1 * *", "0 8 * * 5", "0 8 1 * *"],
  ["30 7 * * *", "@weekly", "30 7 * * *"],
])("my %s and their %s make %s", (mine, theirs, expected) => {
  expect(both(["trigger", "expression"], mine, theirs)).toBe(expected);
});

test("each checkbox is merged by itself", () => {
  expect(both(["action", "formats"], ["html", "report"], undefined)).toEqual(["report"]);
  const when = both(["notify", 0, "when"], ["failed", "missed"], ["failed", "blocked"]);
  expect(when).toEqual(["failed", "missed", "blocked"]);
});

test("two kinds of trigger are not mixed", () => {
  const manual = { type: "manual" };
  expect(both(["trigger"], manual, { type: "cron", expression: "0 8 * * *" })).toEqual(manual);
});

test("their numbers, and the comments of both, arrive as written", () => {
  const mine = BASE.replace("sales", "sales # Mine");
  const theirs = `# Theirs\n${edited(BASE, [["action", "inputs", "top"], readJson("4.0")])}`;
  expect(merged(BASE, mine, theirs.replace("a slide", "a page"))).toBe(
    `# Theirs\n${mine.replace("3 # Fits a slide", "4.0 # Fits a page")}`,
  );
});

test("their alias arrives as its value", () => {
  const theirs = BASE.replace("key: sales", "key: &key sales\n  title: *key");
  expect(ruleOf(merged(BASE, BASE, theirs))?.title).toBe("sales");
});
