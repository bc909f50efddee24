import type { JsonObject } from "../api/json";
import { namesAt, textAt, valueAt } from "../editor/document";
import { Adder, Field, named, Select, useForm } from "../editor/fields";
import { specsOfWorkflow } from "../editor/specs";
import { ValueControl } from "../editor/ValueControl";
import { Button } from "../ui/controls";

const TYPES = named(["string", "integer", "number", "boolean", "array", "object"]);

/** What an automation may give the workflow. The rest of each schema is written in the YAML. */
export function WorkflowInputs() {
  const { rule, edit } = useForm();
  const names = namesAt(rule, "inputs");
  const schemaOf = (name: string) => ({ ...(valueAt(rule, ["inputs", name]) as JsonObject) });
  const specs = specsOfWorkflow(Object.fromEntries(names.map((name) => [name, schemaOf(name)])));
  return (
    <>
      {specs.map((spec) => {
        const { name } = spec;
        const path = ["inputs", name];
        const { default: usual, ...rest } = schemaOf(name);
        const label = (
          <>
            Default of <code>{name}</code>
          </>
        );
        return (
          <Field key={name} wide label={label} help={spec.help} paths={[path]}>
            {(wiring) => (
              <div class="ja-pair">
                <ValueControl
                  wiring={wiring}
                  spec={{ ...spec, default: undefined, placeholder: "None" }}
                  value={usual}
                  onChange={(next) =>
                    edit(next === undefined ? [path, rest] : [[...path, "default"], next])
                  }
                />
                <Select
                  aria-label={`Type of ${name}`}
                  choices={TYPES}
                  value={textAt(rest, "type")}
                  onChange={(type) => edit([[...path, "type"], type])}
                />
                <Button
                  icon="bin"
                  label={`Remove the input ${name}`}
                  onClick={() => edit([path, undefined])}
                />
              </div>
            )}
          </Field>
        );
      })}
      <Adder
        label="Input of the workflow"
        verb="Add input"
        onAdd={(name) => names.includes(name) || edit([["inputs", name], { type: "string" }])}
      />
    </>
  );
}
