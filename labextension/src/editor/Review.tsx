import { Button, Notice, useFocus } from "../ui/controls";
import { Diff } from "../ui/Diff";
import type { Base, Written } from "./draft";

export interface Pending {
  /** What the server has, if that is not what the draft started from. */
  theirs?: Base;
}

function Changes({ before, after }: { before?: Written; after: Written }) {
  const hasNewPrompt = after.prompt !== undefined && after.prompt !== before?.prompt;
  return (
    <>
      {!(hasNewPrompt && before?.text === after.text) && (
        <Diff before={before?.text ?? ""} after={after.text} />
      )}
      {hasNewPrompt && (
        <>
          <p>In the prompt:</p>
          <Diff before={before?.prompt ?? ""} after={after.prompt ?? ""} />
        </>
      )}
    </>
  );
}

export function Review(props: {
  pending: Pending;
  mine: Written;
  base: Base | null;
  isBusy: boolean;
  onApply(over: Base | null): void;
  onMerge(base: Base, theirs: Base): void;
  onBack(): void;
}) {
  const { mine, base, isBusy } = props;
  const { theirs } = props.pending;
  const canMerge = base && theirs && !theirs.isRemoved;
  const verb = !theirs
    ? "Apply"
    : theirs.isRemoved
      ? "Create it again"
      : "Replace it with my draft";
  return (
    <div class="ja-stack">
      <h3 ref={useFocus<HTMLHeadingElement>()} tabIndex={-1}>
        {theirs ? "Resolve the conflict" : "Review your changes"}
      </h3>
      {theirs && (
        <Notice tone="warning">
          {theirs.isRemoved
            ? "This automation was removed while you were editing."
            : base
              ? "Someone else changed this automation while you were editing."
              : `The key ${theirs.key} is already in use. To keep both, choose another.`}{" "}
          Nothing was applied, and your draft is kept.
        </Notice>
      )}
      {canMerge && (
        <>
          <h4>Their changes</h4>
          <Changes before={base} after={theirs} />
          <h4>Your changes</h4>
        </>
      )}
      <Changes before={base ?? theirs} after={mine} />
      <div class="ja-row">
        {canMerge && (
          <Button kind="primary" disabled={isBusy} onClick={() => props.onMerge(base, theirs)}>
            Merge and review
          </Button>
        )}
        <Button
          kind={theirs ? undefined : "primary"}
          disabled={isBusy}
          onClick={() => props.onApply(theirs ?? base)}
        >
          {verb}
        </Button>
        <Button onClick={props.onBack}>Keep editing</Button>
      </div>
    </div>
  );
}
