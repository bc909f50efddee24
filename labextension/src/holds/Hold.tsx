/** A held kernel, with what can be done about it. */
import { type ComponentChildren, createContext } from "preact";
import { useContext, useRef } from "preact/hooks";
import type { Held, OccurrenceDetail } from "../api/operations";
import type { Executed } from "../occurrences/Execution";
import { Button, Code, Notice } from "../ui/controls";
import { counted } from "../ui/format";
import { Folded } from "../ui/parts";
import { DebugButton } from "./DebugButton";
import { type HoldIds, idsOf } from "./debug";
import { Questions } from "./Questions";
import { useEnding } from "./useEnding";
import { partText, untilText } from "./words";

type Actions = OccurrenceDetail["actions"];

/** Those of the occurrence, which also hold for its steps and items. */
export const ActionsContext = createContext<Actions>([]);

export function Hold(props: {
  ids: HoldIds;
  held: Held;
  actions: Actions;
  /** Whether this is above the working copy, where there is no more need for Debug. */
  isOpen?: boolean;
  children: ComponentChildren;
}) {
  const { ids, held, actions, isOpen } = props;
  const frame = useRef<HTMLDivElement>(null);
  // What lies around this outlasts the hold, and so can keep the focus.
  const keepFocus = () =>
    frame.current?.closest<HTMLElement>("[tabindex='-1']")?.focus({ preventScroll: true });
  const ending = useEnding(ids, keepFocus);
  const buttons = (
    <>
      {!isOpen && actions.includes("attach_kernel") && <DebugButton ids={ids} />}
      {actions.includes("continue_occurrence") && (
        <Button
          icon="resume"
          kind={isOpen && !ending.question ? "primary" : undefined}
          hint="Go on from the cell that failed, with the variables as they are"
          disabled={ending.isBusy}
          onClick={ending.start}
        >
          Continue
        </Button>
      )}
      {actions.includes("release_kernel") && (
        <Button hint="End the kernel" disabled={ending.isBusy} onClick={ending.askToRelease}>
          Release
        </Button>
      )}
    </>
  );
  return (
    <div ref={frame} class="ja-hold">
      <Notice tone="info" icon="bug" actions={buttons}>
        {props.children}
        {!actions.includes("release_kernel") && " It can continue once the other steps have ended."}
      </Notice>
      <Questions ending={ending} ids={ids} failedCell={held.cell} />
    </div>
  );
}

/** In the history: that its kernel is held, or what became of that. */
export function HoldNews(props: {
  executed: Executed;
  ids: Pick<HoldIds, "key" | "occurrenceId">;
}) {
  const { held, released, continued } = props.executed;
  const actions = useContext(ActionsContext);
  const part = held && "occurrenceId" in props.executed && partText(held);
  return (
    <>
      {held && (
        <Hold key={held.path} ids={idsOf(props.ids, held)} held={held} actions={actions}>
          <strong>
            {part ? `The kernel of ${part} is held` : "Its kernel is held"}, with every variable,
          </strong>{" "}
          {untilText(held)}.
        </Hold>
      )}
      {!held && released && <p class="ja-muted">Its kernel is no longer held. {released}</p>}
      {continued && (
        <p class="ja-muted">Continued from cell {continued.fromCell}, in the held kernel.</p>
      )}
      {continued && continued.runByHand.length > 0 && (
        <Folded title={`Run by hand before that (${counted(continued.runByHand.length, "cell")})`}>
          <div class="ja-stack">
            {continued.runByHand.map((code, index) => (
              <Code key={index}>{code}</Code>
            ))}
          </div>
        </Folded>
      )}
    </>
  );
}
