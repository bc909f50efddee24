import { useEffect, useRef, useState } from "preact/hooks";
import { useHost, useTask } from "../api/hooks";
import type { Acknowledgement } from "../api/operations";
import { useSavedSources } from "../workflow/useSavedSources";
import { type Edit, editStreak, ruleOf, type Streak, textAt } from "./document";
import {
  applyDraft,
  awaitsKey,
  type Base,
  changedPrompt,
  checkDraft,
  type Draft,
  draftOf,
  isUntouched,
  keyOf,
  liveBase,
  startDraft,
  suggestKey,
  targetOf,
  wasSent,
  withKey,
} from "./draft";
import { useFaults } from "./faults";
import { merged } from "./merge";
import type { Pending } from "./Review";
import { useChangesElsewhere } from "./useChangesElsewhere";

export interface EditorProps {
  /** The automation to edit. Without one, a new draft starts from `declaration` or `path`. */
  automationKey?: string;
  path?: string;
  declaration?: string;
  onChange?(declaration: string): void;
  onValidity?(isValid: boolean): void;
  onApplied?(acknowledgement: Acknowledgement): void;
}

/** The text that a widget last showed with no edit in it. A reload hands it back as `declaration`. */
const UNTOUCHED = "untouched declaration";

export function useEditing(props: EditorProps) {
  const { automationKey: key = "", path = "", declaration = "" } = props;
  const { connection, memory } = useHost();
  const [draft, drawDraft] = useState<Draft | null>(null);
  const latest = useRef(draft); // An effect can run between a keystroke and its render.
  const [pending, setPending] = useState<Pending | null>(null);
  const [applied, setApplied] = useState<Acknowledgement | null>(null);
  const [startError, setStartError] = useState<unknown>();
  const [starts, setStarts] = useState(0);
  const task = useTask();
  const faults = useFaults();
  const { settleSteps, question } = useSavedSources();
  const keptAs = key ? `edit ${key}` : `new ${path}`;
  const [given] = useState(() => {
    const kept = memory.get<Draft>(keptAs);
    if (kept && declaration) memory.set(keptAs, { ...kept, text: declaration });
    const isEcho = key && (kept || declaration === memory.get(UNTOUCHED));
    return { keptAs, declaration: isEcho ? "" : declaration };
  });
  // Another key in the YAML makes it the draft of another automation.
  const base = draft?.base && [draft.base.key, ""].includes(keyOf(draft.text)) ? draft.base : null;
  const { newer, status, blocked } = useChangesElsewhere(base);

  function setDraft(next: Draft) {
    latest.current = next;
    drawDraft(next);
  }

  function show(next: Draft) {
    setDraft(next);
    setPending(null);
    if (props.onChange && isUntouched(next)) memory.set(UNTOUCHED, next.text);
    props.onChange?.(next.text);
  }

  /** Edits outlive their view, and a reload. */
  function keep(next: Draft) {
    memory.set(keptAs, isUntouched(next) ? undefined : next);
    setDraft(next);
  }

  function change(next: Draft) {
    keep(next);
    setApplied(null);
    task.dismiss();
    show(next);
  }

  // Only another subject starts afresh.
  useEffect(() => {
    if (applied?.key === key) return;
    let isWanted = true;
    const text = keptAs === given.keptAs ? given.declaration : "";
    setApplied(null);
    setStartError(undefined);
    Promise.resolve(memory.get<Draft>(keptAs) ?? startDraft(connection, { key, path, text })).then(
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

  // Follows a change made elsewhere, unless that would take something from under their hands.
  const isAtRest = !pending && !task.isBusy && !faults.count;
  useEffect(() => {
    const now = latest.current;
    if (!now || !newer || !isAtRest) return;
    if (isUntouched(now)) {
      task.dismiss();
      show(draftOf(newer));
    } else if (wasSent(now, newer)) change({ ...now, base: newer, sent: undefined });
  }, [newer, isAtRest]);

  // The word that it was applied names its status, which a pause would make untrue.
  useEffect(() => {
    if (status && status !== applied?.effectiveStatus) setApplied(null);
  }, [status]);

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

  const streak = useRef<Streak | undefined>(undefined);
  function edit(...edits: Edit[]) {
    if (!draft) return;
    streak.current = editStreak(streak.current, draft.text, edits);
    const { text } = streak.current;
    change({ ...draft, text, needsKey: draft.needsKey || targetOf(text) !== targetOf(draft.text) });
  }

  function restart() {
    memory.set(keptAs, undefined);
    task.dismiss();
    setStarts(starts + 1);
  }

  async function review(next: Draft) {
    await checkDraft(connection, next);
    setPending({});
  }

  async function apply(from: Draft, over: Base | null) {
    let next = { ...from, base: over };
    if (awaitsKey(from)) {
      next = withKey(next, await suggestKey(connection, from));
      change(next);
    }
    const live = over || from.sent ? await liveBase(connection, keyOf(next.text)) : null;
    if (live && wasSent(from, live)) next = { ...next, base: live };
    // The server's guards do not cover comments.
    else if (live && over && live.text !== over.text) return setPending({ theirs: live });
    const sent = { text: next.text, prompt: changedPrompt(next) };
    keep({ ...next, base: next.base === over ? from.base : next.base, sent });
    const result = await applyDraft(connection, next);
    if ("theirs" in result) return setPending(result);
    const { acknowledgement } = result;
    change(draftOf(result.base));
    const changed = acknowledgement.changed || !isUntouched({ ...next, base: over });
    setApplied({ ...acknowledgement, changed });
    props.onApplied?.(acknowledgement);
  }

  const mine = { text: draft?.text ?? "", prompt: draft?.prompt, base };
  /** It is checked against the saved manifest, and will run that. */
  const withSavedSteps = (then: (now: Draft) => Promise<unknown>) =>
    task.perform(async () => {
      const manifest = textAt(ruleOf(mine.text), "action", "workflow", "path");
      // The form may have been edited while the question stood.
      if ((await settleSteps(manifest)) && latest.current) await then(latest.current);
    });
  const isKept = memory.get(keptAs) !== undefined;
  const isBehind = draft && newer && !wasSent(draft, newer) && !isUntouched(draft);
  return {
    draft,
    base,
    blocked,
    pending,
    applied,
    startError,
    task,
    faults,
    question,
    starts,
    restart,
    edit,
    changedPrompt: changedPrompt(mine),
    isDirty: isKept || faults.count > 0,
    /** Defined while the automation has changed under an edited draft. */
    compare: isBehind ? () => setPending({ theirs: newer }) : undefined,
    write: (next: string) => draft && change({ ...draft, text: next }),
    writePrompt: (next: string) => draft && change({ ...draft, prompt: next }),
    back: () => setPending(null),
    review: () => withSavedSteps((now) => review({ ...now, base })),
    merge: (from: Base, theirs: Base) =>
      task.perform(() => {
        const text = merged(from.text, mine.text, theirs.text);
        const both = { text, prompt: changedPrompt(mine) ?? theirs.prompt, base: theirs };
        change(both);
        return review(both);
      }),
    apply: (over: Base | null) =>
      draft &&
      (pending
        ? task.perform(() => apply(draft, over))
        : withSavedSteps((now) => apply(now, over))),
  };
}
