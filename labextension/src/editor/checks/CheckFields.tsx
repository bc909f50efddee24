import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { SLOW_MS, useQuery } from "../../api/hooks";
import { asNumber } from "../../api/json";
import { Button } from "../../ui/controls";
import { appending, itemPath, textAt } from "../document";
import { Field, Input, useForm } from "../fields";
import { ComparisonFields } from "./ComparisonFields";
import { comparisonFor, writeComparison } from "./comparison";
import { CHECKS, checksOf, failing, rewording } from "./declared";
import { Hindsight } from "./Hindsight";

export function CheckFields({ isNew }: { isNew: boolean }) {
  const { rule, edit } = useForm();
  const savedKey = isNew ? "" : textAt(rule, "key");
  const last = useQuery(
    "preview_checks",
    savedKey ? { key: savedKey, checks: [], limit: 1 } : null,
    SLOW_MS,
  ).data;
  const values = last?.values ?? [];
  const numbers = new Map(
    values.flatMap(({ name, value }) => {
      const number = asNumber(value);
      return number === null ? [] : [[name, number] as const];
    }),
  );
  const checks = checksOf(rule);
  const [added, setAdded] = useState(-1);
  const footer = useRef<HTMLDivElement>(null);

  function add() {
    const [first] = numbers;
    setAdded(checks.length);
    edit(appending(rule, CHECKS, first ? writeComparison(comparisonFor(...first)) : ""));
  }

  function remove(index: number) {
    setAdded(-1);
    footer.current?.querySelector("button")?.focus();
    edit([itemPath(rule, CHECKS, index), undefined]);
  }

  return (
    <>
      <h4 class="ja-wide">Checks</h4>
      {checks.map((check, index) => (
        <Entry
          key={index}
          {...{ ...check, index, numbers, savedKey }}
          takesFocus={index === added}
          onRemove={() => remove(index)}
        />
      ))}
      <div ref={footer} class="ja-wide ja-row">
        <Button icon="plus" onClick={add}>
          Add check
        </Button>
        <p class="ja-help ja-beside">
          {values.length
            ? `The last run has ${values.map(({ name }) => name).join(", ")}.`
            : "A check says what a good result is, such as outputs.rows > 0. Once this has run, you can pick from the values that it recorded."}
        </p>
      </div>
    </>
  );
}

function Entry(props: {
  index: number;
  that: string;
  fail: boolean;
  numbers: Map<string, number>;
  savedKey: string;
  takesFocus: boolean;
  onRemove(): void;
}) {
  const { index, that, fail, savedKey, takesFocus } = props;
  const { rule, edit } = useForm();
  const reword = (text: string) => edit(rewording(rule, index, text));
  const card = useRef<HTMLFieldSetElement>(null);
  useLayoutEffect(() => {
    if (takesFocus) card.current?.querySelector("input")?.focus();
  }, [takesFocus]);
  return (
    <fieldset ref={card} class="ja-fields ja-wide ja-card" aria-label={`Check ${index + 1}`}>
      <Field wide label="Expect that" paths={[[...CHECKS, index]]}>
        {(wiring) => (
          <Input {...wiring} value={that} placeholder="outputs.rows > 0" onChange={reword} />
        )}
      </Field>
      <ComparisonFields that={that} numbers={props.numbers} onChange={reword} />
      {savedKey && <Hindsight automationKey={savedKey} that={that} />}
      <div class="ja-wide ja-row">
        <label class="ja-check ja-beside">
          <input
            type="checkbox"
            checked={fail}
            onChange={() => edit(failing(rule, index, !fail))}
          />
          If not, fail the run
        </label>
        <Button icon="bin" onClick={props.onRemove}>
          Remove check
        </Button>
      </div>
    </fieldset>
  );
}
