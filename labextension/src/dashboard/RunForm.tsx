import { useState } from "preact/hooks";
import type { JsonObject } from "../api/json";
import { FaultsContext, useFaults } from "../editor/faults";
import { Field } from "../editor/fields";
import { useSpecs } from "../editor/useSpecs";
import { InputLabel, ValueControl } from "../editor/ValueControl";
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
  const faults = useFaults();
  const [typed, setTyped] = useState<JsonObject>({});
  const given = new Map(Object.entries(typed).filter(([, value]) => value !== undefined));
  const start = (rehearsal: boolean) => (
    <Button
      icon={rehearsal ? "flask" : "play"}
      kind={rehearsal === props.isRehearsal ? "primary" : undefined}
      hint={rehearsal ? ABOUT_TRYING : undefined}
      disabled={props.isBusy}
      onClick={() => faults.check() && props.onRun(rehearsal, Object.fromEntries(given))}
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
      <FaultsContext.Provider value={faults}>
        <div class="ja-fields">
          {specs.map((spec) => (
            <Field key={spec.name} wide label={<InputLabel spec={spec} />} help={spec.help}>
              {(wiring) => (
                <ValueControl
                  wiring={wiring}
                  spec={spec}
                  value={given.has(spec.name) ? given.get(spec.name) : spec.default}
                  onChange={(value) => setTyped({ ...typed, [spec.name]: value })}
                />
              )}
            </Field>
          ))}
        </div>
      </FaultsContext.Provider>
      <div class="ja-row">
        {start(false)}
        {start(true)}
        <Button onClick={props.onClose}>Close</Button>
      </div>
    </section>
  );
}
