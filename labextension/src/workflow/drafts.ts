/** Edits of a manifest that are not saved yet. They outlast their view, and a reload. */
import { CHANGED_EVENT, hasCode } from "../api/connection";
import type { Host } from "../api/hooks";
import type { WorkflowInspection } from "../api/operations";

export interface Saved {
  text: string;
  hash: string;
}

export interface ManifestDraft {
  path: string;
  text: string;
  /** What the file held when the edits began. Null if there was none. */
  base: Saved | null;
}

export function draftName(path: string): string {
  return `manifest ${path}`;
}

export function savedOf({ savedText, textHash }: WorkflowInspection): Saved | null {
  return savedText === null || textHash === null ? null : { text: savedText, hash: textHash };
}

export function forgetDraft({ memory }: Host, name: string): void {
  memory.set(name, undefined);
  window.dispatchEvent(new Event(CHANGED_EVENT));
}

export async function saveDraft({ connection }: Host, draft: ManifestDraft): Promise<Saved> {
  const { path, text, base } = draft;
  try {
    const request = { path, text, expectedTextHash: base?.hash };
    return { text, hash: (await connection.call("save_workflow", request)).textHash };
  } catch (error) {
    if (!hasCode(error, "stale_content_hash", "source_conflict")) throw error;
    // An earlier save may have got through, and its reply been lost.
    const now = savedOf(await connection.call("inspect_workflow", { path }));
    if (now?.text !== text) throw error;
    return now;
  }
}
