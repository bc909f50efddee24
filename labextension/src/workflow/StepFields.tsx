import { useState } from "preact/hooks";
import { CALM_MS, useQuery } from "../api/hooks";
import { type Parameter, RETRY_DELAY, type StepSource } from "../api/operations";
import { namesAt, type Path, textAt, valueAt } from "../editor/document";
import {
  Adder,
  CheckboxesField,
  Field,
  FindingsAt,
  Input,
  named,
  Section,
  SelectField,
  Suggestions,
  TextField,
  useForm,
} from "../editor/fields";
import { ProjectSection } from "../editor/project/ProjectSection";
import { type InputSpec, specOfParameter } from "../editor/specs";
import { asTyped } from "../editor/typing";
import { useSpecs } from "../editor/useSpecs";
import { InputLabel } from "../editor/ValueControl";
import { Button } from "../ui/controls";
import { OpenButton } from "../ui/parts";
import {
  ancestorsOf,
  idFault,
  idOf,
  needing,
  needsOf,
  offersFor,
  readStepValue,
  removing,
  renaming,
  stepsOf,
} from "./steps";

const RUN_IF = {
  "": "All of them succeeded",
  none_failed: "None of them failed",
  all_ended: "All of them ended",
  any_failed: "Any of them failed",
};

export function StepFields(props: {
  index: number;
  sources: Record<string, StepSource>;
  /** The manifest's. */
  folder: string;
  automationKey?: string;
}) {
  const { index, sources, folder, automationKey } = props;
  const { rule, edit } = useForm();
  const steps = stepsOf(rule);
  const step = steps[index];
  const id = idOf(step);
  const at = (...path: Path) => ["steps", index, ...path];
  const has = (name: string) => valueAt(step, [name]) !== undefined;
  const offers = offersFor(rule, index, sources);
  const file = textAt(sources, id, "path");
  // The server names it only while all is well, and its fields must not come and go.
  const [lastFile, setLastFile] = useState(file);
  if (file && file !== lastFile) setLastFile(file);
  const canPrecede = (other: unknown) => other !== step && !ancestorsOf(steps, other).has(id);
  const others = [...new Set([...steps.filter(canPrecede).map(idOf), ...needsOf(step)])];
  const runIf = textAt(step, "runIf");
  const path = has("notebook") && lastFile;
  const inspected = useQuery("inspect_notebook", path ? { path } : null, CALM_MS);
  const notebook = inspected.error ? undefined : inspected.data;

  return (
    <section aria-label="Selected step">
      <div class="ja-fields">
        <div class="ja-row ja-wide">
          <h3 class="ja-step-title">Step {id}</h3>
          {file && <OpenButton path={file}>Open</OpenButton>}
          <Button icon="bin" onClick={() => edit(...removing(steps, index))}>
            Remove step
          </Button>
        </div>
        <Field label="Id" paths={[at("id")]}>
          {(wiring) => (
            <Input
              {...wiring}
              value={id}
              faultOf={(typed) => idFault(steps, index, typed)}
              onChange={(typed) => edit(...renaming(steps, index, typed))}
            />
          )}
        </Field>
        {has("notebook") && (
          <TextField
            label="Notebook"
            path={at("notebook")}
            help="From the manifest’s folder"
            onChange={(next) => edit([at("notebook"), next])}
          />
        )}
        {others.length > 0 && (
          <CheckboxesField
            label="Needs"
            path={at("needs")}
            choices={named(others)}
            onChange={(needs) => edit(...needing(index, needs))}
          />
        )}
        {(has("needs") || runIf) && (
          <SelectField
            wide
            label="Runs if"
            path={at("runIf")}
            choices={runIf === "all_succeeded" ? { ...RUN_IF, [runIf]: RUN_IF[""] } : RUN_IF}
          />
        )}
        <TextField
          wide
          label="Only if"
          path={at("if")}
          placeholder="Such as steps.score.outputs.drift > 0.3"
          suggestions={offers.conditions}
        />
        <ValueField
          label="For each"
          spec={{ name: "", kind: "list", placeholder: "Once. Or a list, or a reference to one" }}
          path={at("forEach")}
          offers={offers.lists}
        />
        {(has("forEach") || has("maxParallel")) && (
          <TextField whole label="Items at once" path={at("maxParallel")} placeholder="100" />
        )}
        <StepInputs index={index} parameters={notebook?.parameters} offers={offers.inputs} />
      </div>
      <Section title="Retry and timeout" paths={[at("retry"), at("timeoutSeconds")]}>
        <TextField whole label="Attempts" path={at("retry", "attempts")} placeholder="1" />
        {has("retry") && (
          <TextField
            label="First retry after"
            path={at("retry", "delay")}
            placeholder={RETRY_DELAY}
          />
        )}
        <TextField whole label="Timeout in seconds" path={at("timeoutSeconds")} />
      </Section>
      {has("notebook") && (
        <ProjectSection
          at={at()}
          nearby={notebook}
          step={{ id, folder }}
          automationKey={automationKey}
        />
      )}
    </section>
  );
}

function StepInputs(props: { index: number; parameters?: Parameter[]; offers: string[] }) {
  const { index, parameters } = props;
  const { rule } = useForm();
  const step = stepsOf(rule)[index];
  const [added, setAdded] = useState<string[]>([]);
  const ofTool = useSpecs({
    toolId: textAt(step, "tool", "id"),
    toolAction: textAt(step, "tool", "action"),
    revision: textAt(step, "tool", "revision"),
  });
  const secrets = namesAt(step, "secretInputs");
  const known = new Map((parameters?.map(specOfParameter) ?? ofTool)?.map((s) => [s.name, s]));
  const names = [...new Set([...known.keys(), ...added, ...namesAt(step, "inputs")])];
  return (
    <>
      <h4 class="ja-wide">Inputs</h4>
      {parameters?.length === 0 && (
        <p class="ja-help ja-wide">
          To set variables from here, assign them in a cell and tag it <code>parameters</code>.
        </p>
      )}
      {names
        .filter((name) => !secrets.includes(name))
        .map((name) => (
          <ValueField
            key={name}
            spec={known.get(name) ?? { name, kind: "any" }}
            path={["steps", index, "inputs", name]}
            offers={props.offers}
          />
        ))}
      {valueAt(step, ["notebook"]) === undefined && (
        <Adder label="Another input" verb="Add input" onAdd={(n) => setAdded([...added, n])} />
      )}
      <FindingsAt path={["steps", index, "inputs"]} />
    </>
  );
}

/** A value, or one of the references that are offered. */
function ValueField(props: { label?: string; spec: InputSpec; path: Path; offers: string[] }) {
  const { spec, path } = props;
  const { rule, edit } = useForm();
  return (
    <Field wide label={props.label ?? <InputLabel spec={spec} />} help={spec.help} paths={[path]}>
      {(wiring) => (
        <>
          <Input
            {...wiring}
            list={`${wiring.id}-list`}
            placeholder={spec.placeholder}
            value={asTyped(valueAt(rule, path), spec.kind)}
            faultOf={(typed) => readStepValue(spec, typed).fault}
            onChange={(typed) => edit([path, readStepValue(spec, typed).value])}
          />
          <Suggestions wiring={wiring} values={props.offers} />
        </>
      )}
    </Field>
  );
}
