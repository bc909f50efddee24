/** Choices in a notification that need another field to change with them. */
import { isSame } from "../api/json";
import { checksOf } from "./checks/declared";
import { type Edit, listAt, textAt } from "./document";

export const TROUBLE = ["failed", "blocked", "recovered"];
export const FILES = {
  pdf: "PDF",
  report: "HTML report",
  html: "HTML with code",
  notebook: "Notebook",
};

/** What a new notification is sent for. Whoever sets a deadline or a check wants to hear of it. */
export function troubleOf(rule: unknown): string[] {
  const late = textAt(rule, "policy", "deadline") ? ["late"] : [];
  return [...TROUBLE, ...late, ...(checksOf(rule).length ? ["check_failed"] : [])];
}

/** A report comes of a success, and its readers have not asked to hear of trouble. */
export function choosingBody(rule: unknown, index: number, body: string): Edit[] {
  const edits: Edit[] = [[["notify", index, "body"], body || undefined]];
  const when = listAt(rule, ["notify", index, "when"]);
  if (body !== "report" || when.includes("succeeded")) return edits;
  const kept = isSame([...when].sort(), troubleOf(rule).sort()) ? [] : when;
  return [
    ...edits,
    [
      ["notify", index, "when"],
      [...kept, "succeeded"],
    ],
  ];
}

/** A format that is attached must be made. */
export function attaching(rule: unknown, index: number, given: string[]): Edit[] {
  const files = given.map((each) => each.trim()).filter(Boolean);
  const edits: Edit[] = [[["notify", index, "attach"], files.length ? files : undefined]];
  const made = listAt(rule, ["action", "formats"]);
  const unmade = files.filter((each) => each in FILES && !["notebook", ...made].includes(each));
  const hasFormats = ["notebook.run", "prompt.run"].includes(textAt(rule, "action", "type"));
  if (hasFormats && unmade.length)
    edits.push([
      ["action", "formats"],
      [...made, ...unmade],
    ]);
  return edits;
}
