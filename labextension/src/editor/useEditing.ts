import { useEffect, useRef, useState } from "preact/hooks";
import { useHost, useTask } from "../api/hooks";
import type { Acknowledgement } from "../api/operations";
import { type Edit, edited, merged } from "./document";
import {
  applyDraft,
  awaitsKey,
  type Base,
  changedPrompt,
  type Draft,
  keyOf,
  normalised,
  startDraft,
  suggestKey,
  targetOf,
  withKey,
} from "./draft";
import { useFaults } from "./faults";
import type { Pending } from "./Review";

export interface EditorProps {
  /** The automation to edit. Without one, a new draft starts from `declaration` or `path`. */
  automationKey?: string;
  path?: string;
  declaration?: string;
  onChange?(declaration: string): void;
  onValidity?(isValid: boolean): void;
  onApplied?(acknowledgement: Acknowledgement): void;
}

export function useEditing(props: EditorProps) {
  const { automationKey: key = "", path = "", declaration = "" } = props;
  const { connection, drafts } = useHost();
  const [draft, setDraft] = useState<Draft | null>(null);
  const [pending, setPending] = useState<Pending | null>(null);
  const [applied, setApplied] = useState<Acknowledgement | null>(null);
  const [startError, setStartError] = useState<unknown>();
  const [starts, setStarts] = useState(0);
  const task = useTask();
  const faults = useFaults();
  const keptAs = key ? `edit ${key}` : `new ${path}`;
  const [given] = useState({ keptAs, declaration });
  // Another key in the YAML makes it the draft of another automation.
  const base = draft?.base && [draft.base.key, ""].includes(keyOf(draft.text)) ? draft.base : null;

  function show(next: Draft) {
    setDraft(next);
    setPending(null);
    props.onChange?.(next.text);
  }

  function change(next: Draft) {
    drafts.set(keptAs, next);
    setApplied(null);
    task.dismiss();
    show(next);
  }

  // Only another subject starts afresh.
  useEffect(() => {
    if (applied?.key === key) return;
    let isWanted = true;
    const kept = drafts.get(keptAs) as Draft | undefined;
    const text = keptAs === given.keptAs ? given.declaration : "";
    setApplied(null);
    setStartError(undefined);
    Promise.resolve(kept ?? startDraft(connection, { key, path, text })).then(
      (started) => isWanted && show(started),
      (error) => isWanted && setStartError(error),
    );
    return () => {
      isWanted = false;
    };
  }, [keptAs, starts]);

  // Follows a change made in the kernel.
  useEffect(() => {
    if (draft && declaration && declaration !== draft.text) change({ ...draft, text: declaration });
  }, [declaration]);

  const latest = useRef(draft);
  latest.current = draft;
  useEffect(() => {
    if (!draft || !awaitsKey(draft)) return;
    const asked = targetOf(draft.text);
    suggestKey(connection, draft).then(
      (key) => {
        const now = latest.current;
        if (now && awaitsKey(now) && targetOf(now.text) === asked) change(withKey(now, key));
      },
      () => {}, // Create asks again.
    );
  }, [draft]);

  function edit(...edits: Edit[]) {
    if (!draft) return;
    const text = edited(draft.text, ...edits);
    change({ ...draft, text, needsKey: draft.needsKey || targetOf(text) !== targetOf(draft.text) });
  }

  function restart() {
    drafts.delete(keptAs);
    task.dismiss();
    setStarts(starts + 1);
  }

  const text = draft?.text ?? "";
  const prompt = draft?.prompt;
  const mine = { text, prompt, base };
  return {
    draft,
    base,
    pending,
    applied,
    startError,
    task,
    faults,
    starts,
    restart,
    edit,
    changedPrompt: changedPrompt(mine),
    isDirty:
      faults.count > 0 || (drafts.has(keptAs) && (text !== base?.text || prompt !== base.prompt)),
    write: (next: string) => draft && change({ ...draft, text: next }),
    writePrompt: (next: string) => draft && change({ ...draft, prompt: next }),
    back: () => setPending(null),
    review: () =>
      task.perform(async () => setPending({ mine: await normalised(connection, mine) })),
    merge: (from: Base, theirs: Base) =>
      task.perform(async () => {
        const both = {
          text: merged(from.text, text, theirs.text),
          prompt: changedPrompt(mine) ?? theirs.prompt,
          base: theirs,
        };
        change(both);
        setPending({ mine: await normalised(connection, both) });
      }),
    apply: (over: Base | null) =>
      task.perform(async () => {
        if (!draft) return;
        const keyed = awaitsKey(draft)
          ? withKey(draft, await suggestKey(connection, draft))
          : draft;
        if (keyed !== draft) change(keyed);
        const { text } = keyed;
        const result = await applyDraft(connection, { ...keyed, base: over });
        if ("theirs" in result) {
          return setPending({ mine: await normalised(connection, mine), theirs: result.theirs });
        }
        drafts.delete(keptAs);
        show({ text, prompt: result.base.prompt, base: result.base });
        setApplied(result.acknowledgement);
        props.onApplied?.(result.acknowledgement);
      }),
  };
}
