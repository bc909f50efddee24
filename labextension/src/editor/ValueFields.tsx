import { useState } from "preact/hooks";
import type { JsonObject } from "../api/json";
import { FaultsContext, useFaults } from "./faults";
import { Field } from "./fields";
import type { InputSpec } from "./specs";
import { InputLabel, ValueControl } from "./ValueControl";

/**
 * Typed fields for inputs outside a declaration. `values` starts as `initial`, and lacks what is
 * left out. Call `check` before using them: it is false while a field's text gives no value.
 */
export function useValueFields(specs: InputSpec[], initial: JsonObject = {}) {
  const [changes, setChanges] = useState<JsonObject>({});
  const faults = useFaults();
  const given = Object.entries({ ...initial, ...changes }).filter(([, v]) => v !== undefined);
  const values = new Map(given);
  const fields = (
    <FaultsContext.Provider value={faults}>
      <div class="ja-fields">
        {specs.map((spec) => (
          <Field key={spec.name} wide label={<InputLabel spec={spec} />} help={spec.help}>
            {(wiring) => (
              <ValueControl
                wiring={wiring}
                spec={spec}
                value={values.has(spec.name) ? values.get(spec.name) : spec.default}
                onChange={(value) => setChanges({ ...changes, [spec.name]: value })}
              />
            )}
          </Field>
        ))}
      </div>
    </FaultsContext.Provider>
  );
  return { fields, values: Object.fromEntries(given), check: faults.check };
}
