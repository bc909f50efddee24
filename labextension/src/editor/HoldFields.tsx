import { useState } from "preact/hooks";
import { USUAL_HOLD } from "../holds/words";
import { typeOf } from "./actions/kinds";
import { valueAt } from "./document";
import { TextField, useForm } from "./fields";

const HOLD = ["policy", "holdOnFailure"];

export function HoldFields() {
  const { rule, edit } = useForm();
  // The field must not go while its text is being replaced.
  const [isEmptied, setEmptied] = useState(false);
  const isOn = valueAt(rule, HOLD) != null || isEmptied;
  const type = typeOf(rule.action);
  if (!isOn && type !== "notebook.run" && type !== "workflow.start") return null;

  function toggle() {
    setEmptied(false);
    edit([HOLD, isOn ? undefined : USUAL_HOLD]);
  }
  function setLength(text: string) {
    setEmptied(!text);
    edit([HOLD, text || undefined]);
  }
  return (
    <div class="ja-fields ja-hold-fields">
      <div class="ja-field ja-wide">
        <label class="ja-check">
          <input type="checkbox" checked={isOn} onChange={toggle} />
          If a cell fails, hold the kernel
        </label>
        <p class="ja-help">You can then look at its variables, mend the cell and continue.</p>
      </div>
      {isOn && (
        <TextField label="Hold it for" path={HOLD} placeholder="Not held" onChange={setLength} />
      )}
    </div>
  );
}
