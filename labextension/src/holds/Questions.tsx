/** What Continue and Release ask before they go on. */
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { SavedEdits } from "../api/operations";
import { useOpenSource } from "../occurrences/Source";
import { Button, Notice, Problem } from "../ui/controls";
import { UnifiedDiff } from "../ui/Diff";
import { counted } from "../ui/format";
import { Part } from "../ui/parts";
import type { HoldIds } from "./debug";
import type { Ending } from "./useEnding";

interface Props {
  ending: Ending;
  ids: HoldIds;
  failedCell: number;
}

export function Questions(props: Props) {
  const { question, error, start, release } = props.ending;
  switch (question?.about) {
    case "edits":
      return <Edits {...props} plan={question.plan} isRevised={question.isRevised} />;
    case "conflict":
      return <Conflict {...props} message={question.message} />;
    case "start":
      return <WhereToStart {...props} message={question.message} />;
    case "busy":
      return (
        <Asking {...props} name="It cannot continue yet" text={question.message}>
          <Button takesFocus onClick={start}>
            Try again
          </Button>
        </Asking>
      );
    case "release":
      return (
        <Asking
          {...props}
          name="Release the kernel?"
          text="Its variables will be lost, and the run can then only be retried from the start."
        >
          <Button takesFocus kind="danger" onClick={release}>
            Release the kernel
          </Button>
        </Asking>
      );
    default:
      return <Problem error={error} />;
  }
}

/** Its children are the answers, besides Not now. */
function Asking(
  props: Props & {
    name: string;
    text?: string;
    body?: ComponentChildren;
    children: ComponentChildren;
  },
) {
  const { dismiss } = props.ending;
  return (
    <section
      key={props.name}
      class="ja-stack ja-card ja-asking"
      aria-label={props.name}
      onKeyDown={({ key }) => key === "Escape" && dismiss()}
    >
      <h3>{props.name}</h3>
      {props.text && <p role="alert">{props.text}</p>}
      {props.body}
      <div class="ja-row">
        {props.children}
        <Button onClick={dismiss}>Not now</Button>
      </div>
    </section>
  );
}

function Edits(props: Props & { plan: SavedEdits; isRevised?: boolean }) {
  const { plan, failedCell, ending } = props;
  const { edits, fromCell, leftOut, sourcePath } = plan;
  const verb = edits.length ? "Save and continue" : "Continue";
  const body = (
    <>
      {props.isRevised && (
        <Notice tone="warning">
          A notebook changed meanwhile, so nothing was written. These are the edits now.
        </Notice>
      )}
      {edits.length > 0 && (
        <div class="ja-stack ja-edits">
          {edits.map(({ cell, diff }) => (
            <Part key={cell} title={`Cell ${cell} of ${sourcePath}`}>
              <UnifiedDiff text={diff} />
            </Part>
          ))}
        </div>
      )}
      {leftOut > 0 && (
        <p class="ja-muted">
          {counted(leftOut, "cell")} that you added or deleted will stay out of the source.
        </p>
      )}
      {fromCell && (
        <Notice tone="warning">
          Cell {fromCell} has changed since it ran, so the run will continue from that earlier cell.
        </Notice>
      )}
    </>
  );
  const name = edits.length ? "Save your edits to the source?" : "Continue from an earlier cell?";
  return (
    <Asking {...props} name={name} body={body}>
      <Button
        takesFocus
        kind="primary"
        icon="resume"
        onClick={() => ending.confirm(plan, fromCell)}
      >
        {fromCell ? `${verb} from cell ${fromCell}` : verb}
      </Button>
      {fromCell && (
        <Button onClick={() => ending.confirm(plan, failedCell)}>
          From cell {failedCell} instead
        </Button>
      )}
    </Asking>
  );
}

function Conflict(props: Props & { message: string }) {
  const { openSource, error } = useOpenSource(props.ids);
  return (
    <Asking
      {...props}
      name="Your edits cannot be saved to the source"
      text={props.message}
      body={<Problem error={error} />}
    >
      <Button takesFocus icon="edit" onClick={openSource}>
        Edit the source
      </Button>
      <Button onClick={() => props.ending.continueAsSaved()}>Continue without the edits</Button>
    </Asking>
  );
}

/** The server's remedy names a parameter, for which this has a field. */
function WhereToStart(props: Props & { message: string }) {
  const [cause, remedy] = props.message.split(" Give fromCell");
  const [cell, setCell] = useState(/\d+/.exec(remedy ?? "")?.[0] ?? String(props.failedCell));
  const body = (
    <label class="ja-row">
      Continue from cell
      <input
        size={4}
        inputMode="numeric"
        value={cell}
        onInput={(event) => setCell(event.currentTarget.value)}
      />
    </label>
  );
  return (
    <Asking {...props} name="Where should it continue?" text={cause} body={body}>
      <Button
        takesFocus
        kind="primary"
        disabled={!/^[1-9]\d*$/.test(cell)}
        onClick={() => props.ending.continueAsSaved(Number(cell))}
      >
        Continue from there
      </Button>
    </Asking>
  );
}
