/** Labelled controls, each bound to a path in the draft and showing that path's diagnostics. */
import { type ComponentChildren, createContext } from "preact";
import { useContext, useLayoutEffect, useState } from "preact/hooks";
import type { JsonObject } from "../api/json";
import type { Diagnostic } from "../api/operations";
import { Button, Options, useUniqueId } from "../ui/controls";
import { Icon } from "../ui/Icon";
import { defaultsFor, type Edit, listAt, type Path, textAt } from "./document";
import { FaultsContext } from "./faults";

interface Form {
  /** The section of the text that `rule` is, and in which paths start. */
  section: "automation" | "workflow";
  rule: JsonObject;
  diagnostics: Diagnostic[];
  prompt?: string;
  edit(...edits: Edit[]): void;
  writePrompt?(text: string): void;
  /** Puts the editor of a workflow's steps in the form's place. */
  showSteps?(): void;
}

export const FormContext = createContext<Form>({
  section: "automation",
  rule: {},
  diagnostics: [],
  edit() {},
});

export function useForm(): Form {
  return useContext(FormContext);
}

function useDiagnostics(...paths: Path[]): Diagnostic[] {
  const { section, diagnostics } = useForm();
  const prefixes = paths.map((path) => `${section}.${path.join(".")}.`);
  return diagnostics.filter((each) =>
    prefixes.some((prefix) => `${each.path}.`.startsWith(prefix)),
  );
}

type Said = Pick<Diagnostic, "severity" | "message"> & Partial<Pick<Diagnostic, "file" | "line">>;

export function Finding(props: { diagnostic: Said; children?: ComponentChildren }) {
  const { severity, message, file, line } = props.diagnostic;
  return (
    <p class={`ja-finding ja-${severity}`}>
      <Icon name={severity === "error" ? "cross" : "warning"} />
      <span>
        {props.children}
        {file && `${file}${line ? `, line ${line}` : ""}: `}
        {message}
      </span>
    </p>
  );
}

/** What is said of a whole section, and so has no control to stand under. */
export function FindingsAt({ path }: { path: Path }) {
  const { section, diagnostics } = useForm();
  return (
    <>
      {diagnostics
        .filter((each) => each.path === [section, ...path].join("."))
        .map((each) => (
          <Finding key={each.message} diagnostic={each} />
        ))}
    </>
  );
}

export interface Wiring {
  id: string;
  "aria-describedby": string;
  "aria-invalid": boolean;
}

export function Field(props: {
  label: ComponentChildren;
  paths?: Path[];
  help?: string | null;
  wide?: boolean;
  children(wiring: Wiring): ComponentChildren;
}) {
  const id = useUniqueId();
  const fault = useContext(FaultsContext).byId[id];
  const found = useDiagnostics(...(props.paths ?? []));
  const diagnostics: Said[] = fault ? [{ severity: "error", message: fault }] : found;
  const isInvalid = diagnostics.some((each) => each.severity === "error");
  return (
    <div class={props.wide ? "ja-field ja-wide" : "ja-field"}>
      <label for={id}>{props.label}</label>
      {props.children({ id, "aria-describedby": `${id}-notes`, "aria-invalid": isInvalid })}
      <div id={`${id}-notes`}>
        {props.help && <p class="ja-help">{props.help}</p>}
        {diagnostics.map((each) => (
          <Finding key={each.message} diagnostic={each} />
        ))}
      </div>
    </div>
  );
}

/**
 * Shows what is being typed, not its reading: `1.` must not turn into `1` under the cursor.
 * Text with a fault is not passed on. It stays until it is corrected, or the value changes.
 */
export function Input({
  value,
  onChange,
  faultOf,
  ...attributes
}: Wiring & {
  value: string;
  onChange(text: string): void;
  /** A date or time that is partial or impossible has no text. */
  faultOf?(text: string, isPartial: boolean): string | undefined;
  type?: "text" | "time" | "date";
  placeholder?: string;
  list?: string;
  readOnly?: boolean;
  disabled?: boolean;
  onKeyDown?(event: KeyboardEvent): void;
  inputMode?: "numeric" | "decimal";
}) {
  const [typed, setTyped] = useState<{ text: string; isPartial: boolean } | null>(null);
  const { report } = useContext(FaultsContext);
  const fault = typed ? faultOf?.(typed.text, typed.isPartial) : undefined;

  useLayoutEffect(() => {
    if (!fault) return;
    report(attributes.id, fault);
    return () => report(attributes.id);
  }, [fault]);

  useLayoutEffect(() => {
    if (fault) setTyped(null);
  }, [value]);

  function take({ value: text, validity: { badInput } }: HTMLInputElement) {
    setTyped({ text, isPartial: badInput });
    if (!faultOf?.(text, badInput)) onChange(text);
  }

  /** Browsers send no input event on the way between an empty date and a partial one. */
  function notice(control: HTMLInputElement) {
    const hasTurned = control.validity.badInput !== Boolean(typed?.isPartial);
    if (hasTurned) take(control);
    return hasTurned;
  }

  return (
    <input
      {...(attributes as Wiring)}
      autocomplete="off"
      spellcheck={false}
      max={attributes.type === "date" ? "9999-12-31" : undefined}
      value={typed?.text ?? value}
      onInput={({ currentTarget }) => take(currentTarget)}
      onKeyUp={({ currentTarget }) => notice(currentTarget)}
      onBlur={({ currentTarget }) => notice(currentTarget) || fault || setTyped(null)}
    />
  );
}

interface Bound {
  label: string;
  path: Path;
  help?: string;
  wide?: boolean;
}

export function TextField(
  props: Bound & {
    placeholder?: string;
    suggestions?: string[];
    readOnly?: boolean;
    whole?: boolean;
    /** The path whose diagnostics it shows, if that is wider than its own. */
    saysOf?: Path;
    onChange?(text: string): void;
  },
) {
  const { rule, edit } = useForm();
  const change = (text: string) =>
    edit([props.path, props.whole && /^\d+$/.test(text) ? Number(text) : text || undefined]);
  return (
    <Field {...props} paths={[props.saysOf ?? props.path]}>
      {(wiring) => (
        <>
          <Input
            {...wiring}
            value={textAt(rule, ...props.path)}
            placeholder={textAt(defaultsFor(rule), ...props.path) || props.placeholder}
            readOnly={props.readOnly}
            inputMode={props.whole ? "numeric" : undefined}
            list={props.suggestions && `${wiring.id}-list`}
            onChange={props.onChange ?? change}
          />
          <Suggestions wiring={wiring} values={props.suggestions} />
        </>
      )}
    </Field>
  );
}

export function Suggestions({ wiring, values }: { wiring: Wiring; values?: string[] }) {
  return (
    <datalist id={`${wiring.id}-list`}>
      {values?.map((each) => (
        <option key={each} value={each} />
      ))}
    </datalist>
  );
}

/** Takes the name of a further entry of a mapping. */
export function Adder(props: {
  label: string;
  verb: string;
  suggestions?: string[];
  onAdd(name: string): void;
}) {
  const [name, setName] = useState("");
  function add() {
    props.onAdd(name.trim());
    setName("");
  }
  return (
    <Field wide label={props.label}>
      {(wiring) => (
        <div class="ja-pair">
          <Input {...wiring} list={`${wiring.id}-list`} value={name} onChange={setName} />
          <Button icon="plus" disabled={!name.trim()} onClick={add}>
            {props.verb}
          </Button>
          <Suggestions wiring={wiring} values={props.suggestions} />
        </div>
      )}
    </Field>
  );
}

/** Choices that are shown as they are written. */
export function named(values: string[]): Record<string, string> {
  return Object.fromEntries(values.map((value) => [value, value]));
}

export function Select({
  choices,
  value,
  onChange,
  ...attributes
}: Partial<Wiring> & {
  choices: Record<string, string>;
  value: string;
  onChange(value: string): void;
  "aria-label"?: string;
}) {
  return (
    <select {...attributes} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      <Options choices={Object.hasOwn(choices, value) ? choices : { ...choices, [value]: value }} />
    </select>
  );
}

export function SelectField(
  props: Bound & {
    choices: Record<string, string>;
    /** What holds when the field is left out, if the defaults do not say. */
    usual?: string;
    onChange?(value: string): void;
  },
) {
  const { rule, edit } = useForm();
  const usual = props.usual ?? textAt(defaultsFor(rule), ...props.path);
  return (
    <Field {...props} paths={[props.path]}>
      {(wiring) => (
        <Select
          {...wiring}
          choices={props.choices}
          value={textAt(rule, ...props.path) || usual}
          onChange={
            props.onChange ?? ((value) => edit([props.path, value === usual ? undefined : value]))
          }
        />
      )}
    </Field>
  );
}

export function CheckboxesField(
  props: Bound & {
    choices: Record<string, string>;
    chosen?: string[];
    onChange?(chosen: string[]): void;
  },
) {
  const { rule, edit } = useForm();
  const chosen = props.chosen ?? listAt(rule, props.path);
  function toggle(value: string) {
    const next = chosen.includes(value) ? chosen.filter((v) => v !== value) : [...chosen, value];
    if (props.onChange) props.onChange(next);
    else edit([props.path, next.length ? next : undefined]);
  }
  return (
    <fieldset class="ja-field ja-wide">
      <legend>{props.label}</legend>
      <div class="ja-row">
        {Object.entries(props.choices).map(([value, text]) => (
          <label key={value} class="ja-check">
            <input
              type="checkbox"
              checked={chosen.includes(value)}
              onChange={() => toggle(value)}
            />
            {text}
          </label>
        ))}
      </div>
      {useDiagnostics(props.path).map((each) => (
        <Finding key={each.message} diagnostic={each} />
      ))}
    </fieldset>
  );
}

/** Folded away until it is wanted, or until it has something to say. */
export function Section(props: { title: string; paths: Path[]; children: ComponentChildren }) {
  const [isOpen, setOpen] = useState(false);
  const hasFindings = useDiagnostics(...props.paths).length > 0;
  return (
    <details open={isOpen || hasFindings} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{props.title}</summary>
      <div class="ja-fields">{props.children}</div>
    </details>
  );
}
