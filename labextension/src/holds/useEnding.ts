/** The two ways to end a hold, Continue and Release, with the questions on the way. */
import { useState } from "preact/hooks";
import { hasCode } from "../api/connection";
import { useHost, useTask } from "../api/hooks";
import type { SavedEdits } from "../api/operations";
import { carryOut } from "../api/plans";
import type { HoldIds } from "./debug";

export type Question =
  | { about: "edits"; plan: SavedEdits; isRevised?: boolean }
  | { about: "conflict" | "start" | "busy"; message: string }
  | { about: "release" };

/** `onLeave` is called when the button that has the focus is about to go. */
export function useEnding(ids: HoldIds, onLeave: () => void) {
  const { connection, documents } = useHost();
  const task = useTask();
  const [question, ask] = useState<Question | null>(null);

  function dismiss() {
    onLeave();
    ask(null);
  }
  const perform = (work: () => Promise<unknown>) =>
    task.perform(() => {
      dismiss();
      return work();
    });

  /** The server reads both notebooks as saved. False means that they would rather not go on. */
  async function saveBoth(): Promise<boolean> {
    if (!documents) return true;
    const { path, sourcePath } = await connection.call("attach_kernel", ids);
    await documents.save(path);
    return documents.settle(sourcePath);
  }

  async function resume(fromCell?: number | null) {
    try {
      await connection.call("continue_occurrence", { ...ids, fromCell });
    } catch (error) {
      if (!hasCode(error, "source_conflict", "already_running")) throw error;
      if (error.code === "already_running") ask({ about: "busy", message: error.message });
      else if (error.message.includes("fromCell")) ask({ about: "start", message: error.message });
      else throw error;
    }
  }

  const whenSaved = (work: () => Promise<unknown>) =>
    perform(async () => {
      try {
        if (await saveBoth()) await work();
      } catch (error) {
        if (!hasCode(error, "source_conflict")) throw error;
        ask({ about: "conflict", message: error.message });
      }
    });

  return {
    question,
    isBusy: task.isBusy,
    error: task.error,
    dismiss,
    start: () =>
      whenSaved(async () => {
        const plan = await connection.call("save_edits", { ...ids, dryRun: true });
        if (plan.edits.length || plan.fromCell) ask({ about: "edits", plan });
        else await resume();
      }),
    confirm: (shown: SavedEdits, fromCell: number | null) =>
      whenSaved(async () => {
        const { reply, isRevised } = await carryOut(shown, (params) =>
          connection.call("save_edits", { ...ids, ...params }),
        );
        if (isRevised) return ask({ about: "edits", plan: reply, isRevised });
        if (reply.edits.length) await documents?.reload(reply.sourcePath);
        await resume(fromCell);
      }),
    continueAsSaved: (fromCell?: number) =>
      perform(async () => (await saveBoth()) && resume(fromCell)),
    askToRelease: () => ask({ about: "release" }),
    release: () => perform(() => connection.call("release_kernel", ids)),
  };
}

export type Ending = ReturnType<typeof useEnding>;
