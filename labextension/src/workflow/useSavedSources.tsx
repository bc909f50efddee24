import { useEffect, useState } from "preact/hooks";
import { useHost } from "../api/hooks";
import { Button, Notice } from "../ui/controls";
import { draftName, forgetDraft, type ManifestDraft, saveDraft } from "./drafts";

type Answer = "save" | "skip" | "cancel";

/** Runs read files as saved, so they first ask about what is not. Show `question` near the button. */
export function useSavedSources() {
  const host = useHost();
  const [asked, setAsked] = useState<{ draft: ManifestDraft; answer(answer: Answer): void }>();
  useEffect(() => () => asked?.answer("cancel"), [asked]);

  /** False means that they would rather not go on. */
  async function settleSteps(manifest: string): Promise<boolean> {
    const draft = host.memory.get<ManifestDraft>(draftName(manifest));
    if (!draft) return true;
    const answer = await new Promise<Answer>((answer) => setAsked({ draft, answer }));
    setAsked(undefined);
    const now = host.memory.get<ManifestDraft>(draftName(manifest)); // Editing may have gone on.
    if (answer === "save" && now) {
      await saveDraft(host, now);
      forgetDraft(host, draftName(manifest));
    }
    return answer !== "cancel";
  }

  /** The same, and then for the manifest's and its steps' files that are open in JupyterLab. */
  async function settleWorkflow(path: string): Promise<boolean> {
    const { connection, saveBeforeRun } = host;
    if (!(await settleSteps(path))) return false;
    if (!saveBeforeRun) return true;
    if (!(await saveBeforeRun(path))) return false;
    // If this fails, so will the run, which says why.
    const found = await connection.call("inspect_workflow", { path }).catch(() => null);
    for (const file of new Set(Object.values(found?.sources ?? {}).map((each) => each.path))) {
      if (!(await saveBeforeRun(file))) return false;
    }
    return true;
  }

  const question = asked && (
    <Notice tone="warning">
      Your changes to the steps of {asked.draft.path} are not saved. Runs use the file as saved.
      <div class="ja-row ja-choices">
        <Button takesFocus onClick={() => asked.answer("save")}>
          Save and go on
        </Button>
        {asked.draft.base && (
          <Button onClick={() => asked.answer("skip")}>Go on without them</Button>
        )}
        <Button onClick={() => asked.answer("cancel")}>Not now</Button>
      </div>
    </Notice>
  );
  return { settleSteps, settleWorkflow, question };
}
