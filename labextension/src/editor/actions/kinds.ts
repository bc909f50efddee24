/** What each type of action is called, and how a draft of it starts. */
import type { JsonObject } from "../../api/json";
import { textAt } from "../document";

interface Kind {
  name: string;
  blank: JsonObject;
  /** Its target, in a few words. */
  text(action: unknown): string;
}

/** The types that have a form. The server may know others, which are edited as YAML. */
export const KINDS = {
  "notebook.run": {
    name: "Notebook",
    blank: { path: "" },
    text: (action) => textAt(action, "path"),
  },
  "workflow.start": {
    name: "Workflow",
    blank: { workflow: { path: "" } },
    text: (action) =>
      ["Workflow", ...["path", "key", "version"].map((name) => textAt(action, "workflow", name))]
        .filter(Boolean)
        .join(" "),
  },
  "user_tool.run": {
    name: "Tool",
    blank: { toolId: "" },
    text: (action) => `Tool ${textAt(action, "toolId")}: ${textAt(action, "toolAction")}`,
  },
  "prompt.run": {
    name: "Prompt",
    blank: { model: "" },
    text: (action) => `Prompt for ${textAt(action, "model")}`,
  },
} satisfies Record<string, Kind>;

export type ActionType = keyof typeof KINDS;

/** Undefined for a type that has no form. */
export function typeOf(action: unknown): ActionType | undefined {
  const type = textAt(action, "type");
  return Object.hasOwn(KINDS, type) ? (type as ActionType) : undefined;
}

export function actionText(action: unknown): string {
  const type = typeOf(action);
  return type ? KINDS[type].text(action) : textAt(action, "type");
}
