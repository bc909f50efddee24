import { useRef, useState } from "preact/hooks";
import { CALM_MS, ONCE, useHost, useQuery, useRemembered, useTask } from "../api/hooks";
import { type Edit, editStreak, type Streak, writeYaml } from "../editor/document";
import { draftName, type ManifestDraft, type Saved, saveDraft, savedOf } from "./drafts";
import { inSyntaxOf } from "./steps";

/** A manifest's path, or the notebooks to make a new one of. */
export type Subject = { path: string } | { notebooks: string[] };

export function nameOfSubject(subject: Subject): string {
  return "path" in subject
    ? draftName(subject.path)
    : `workflow of ${subject.notebooks.join("\n")}`;
}

/** With no edits, it follows the file. */
export function useManifest(subject: Subject) {
  const host = useHost();
  const task = useTask();
  const name = nameOfSubject(subject);
  const [kept, keep] = useRemembered<ManifestDraft | undefined>(name, undefined);
  const file = useQuery("inspect_workflow", "path" in subject ? subject : null, CALM_MS);
  const suggested = useQuery("suggest_steps", "path" in subject ? null : subject, ONCE);
  // Until the file is read again, that answer is older than our own save.
  const [own, setOwn] = useState<{ saved: Saved; over: unknown }>();
  const latest = useRef(file.data);
  latest.current = file.data;
  const streak = useRef<Streak | undefined>(undefined);

  const found = file.data;
  const saved = own && own.over === found ? own.saved : found && savedOf(found);
  const path = (found ?? suggested.data)?.path;
  const blank = writeYaml({
    schemaVersion: "1.0",
    workflow: { steps: suggested.data?.steps ?? [] },
  });
  const untouched =
    path === undefined
      ? undefined
      : {
          path,
          text: saved?.text.trim() ? saved.text : inSyntaxOf(path, blank),
          base: saved ?? null,
        };
  const draft = kept ?? untouched;

  function change(next: ManifestDraft) {
    task.dismiss();
    keep(next.text === next.base?.text ? undefined : next);
  }

  /** From the newest text, since it may be called after a wait. */
  function edit(...edits: Edit[]) {
    const from = host.memory.get<ManifestDraft>(name) ?? untouched;
    if (!from) return;
    streak.current = editStreak(streak.current, from.text, edits, "workflow");
    change({ ...from, text: inSyntaxOf(from.path, streak.current.text) });
  }

  async function save(mine: ManifestDraft) {
    const now = await saveDraft(host, mine);
    setOwn({ saved: now, over: latest.current });
    const typed = host.memory.get<ManifestDraft>(name);
    keep(typed && typed.text !== now.text ? { ...typed, base: now } : undefined);
  }

  const isBehind = kept && found && saved?.hash !== kept.base?.hash;
  const fault = found?.diagnostics.find((each) => !each.path);
  return {
    draft,
    task,
    edit,
    change,
    save,
    error: file.error ?? suggested.error,
    isEdited: kept !== undefined,
    /** Whether its path holds some other kind of file. */
    isForeign: saved === null && !kept && fault?.code !== "not_found",
    /** What the file holds, or null if it has gone, while that has changed under the edits. */
    theirs: isBehind && !task.isBusy && saved?.text !== kept.text ? saved : undefined,
    discard() {
      task.dismiss();
      keep(undefined);
    },
  };
}
