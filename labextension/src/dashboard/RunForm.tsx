import type { JsonObject } from "../api/json";
import { useSpecs } from "../editor/useSpecs";
import { useValueFields } from "../editor/ValueFields";
import { Button, useFocus } from "../ui/controls";
import { runInputs } from "./runInputs";

export const ABOUT_TRYING =
  "A rehearsal: the code runs, but no message is sent, no chain starts and no state is saved.";

/** Inputs for one run. */
export function RunForm(props: {
  action: unknown;
  /** Whether it opened because a run lacked what its event would bring. */
  isNeeded: boolean;
  /** Whether Try is the first choice. */
  isRehearsal: boolean;
  isBusy: boolean;
  onRun(rehearsal: boolean, inputs: JsonObject): void;
  onClose(): void;
}) {
  const ofTarget = useSpecs(props.action);
  const specs = runInputs(props.action, ofTarget ?? []);
  const { fields, values, check } = useValueFields(specs);
  const start = (rehearsal: boolean) => (
    <Button
      icon={rehearsal ? "flask" : "play"}
      kind={rehearsal === props.isRehearsal ? "primary" : undefined}
      hint={rehearsal ? ABOUT_TRYING : undefined}
      disabled={props.isBusy}
      onClick={() => check() && props.onRun(rehearsal, values)}
    >
      {rehearsal ? "Try" : "Run"} once
    </Button>
  );
  return (
    <section class="ja-stack ja-card ja-narrow" aria-label="Inputs for one run">
      <div>
        <h3 ref={useFocus<HTMLHeadingElement>()} tabIndex={-1}>
          Inputs for one run
        </h3>
        <p class="ja-muted">
          {props.isNeeded && "This run has no event, so give what one would bring. "}
          {ofTarget && !specs.length ? "It takes none." : "The automation stays as it is."}
        </p>
      </div>
      {fields}
      <div class="ja-row">
        {start(false)}
        {start(true)}
        <Button onClick={props.onClose}>Close</Button>
      </div>
    </section>
  );
}
