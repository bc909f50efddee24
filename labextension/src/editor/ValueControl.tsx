import { readJson, writeJson } from "../api/json";
import { Input, Select, type Wiring } from "./fields";
import type { InputSpec } from "./specs";
import { asTyped, DATE_FAULT, isDate, readTyped } from "./typing";

/** The control for one literal value. Undefined means that it is left out. */
export function ValueControl(props: {
  wiring: Wiring;
  spec: InputSpec;
  value: unknown;
  onChange(value: unknown): void;
}) {
  const { wiring, spec, value, onChange } = props;
  const { kind, placeholder } = spec;
  const hasDefault = spec.default !== undefined;
  if (kind === "bool" && hasDefault) {
    return (
      <input
        {...wiring}
        type="checkbox"
        checked={value === true}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
    );
  }
  // Without a default, a checkbox could not tell "false" from "left out".
  const choices = spec.choices ?? (kind === "bool" ? [true, false] : undefined);
  if (choices) {
    const offered = Object.fromEntries(choices.map((each) => [writeJson(each), asTyped(each)]));
    return (
      <Select
        {...wiring}
        choices={hasDefault ? offered : { "": placeholder || "Left out", ...offered }}
        value={writeJson(value)}
        onChange={(json) => onChange(json ? readJson(json) : undefined)}
      />
    );
  }
  const text = asTyped(value, kind);
  // A date control would show any other value as empty.
  const isCalendar = kind === "date" && (!text || isDate(text));
  return (
    <Input
      {...wiring}
      type={isCalendar ? "date" : "text"}
      inputMode={kind === "whole" ? "numeric" : kind === "number" ? "decimal" : undefined}
      placeholder={placeholder}
      value={text}
      faultOf={(typed, isPartial) => (isPartial ? DATE_FAULT : readTyped(spec, typed).fault)}
      onChange={(typed) => onChange(readTyped(spec, typed).value)}
    />
  );
}

export function InputLabel({ spec }: { spec: InputSpec }) {
  return (
    <>
      <code>{spec.name}</code> <span class="ja-muted">{spec.type}</span>
    </>
  );
}
