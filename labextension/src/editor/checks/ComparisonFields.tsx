import { plainNumber } from "../../ui/format";
import { Field, Input, Select } from "../fields";
import { NUMBER_FAULT, readNumber } from "../typing";
import {
  type Comparison,
  comparisonFor,
  OPERATORS,
  readComparison,
  writeComparison,
} from "./comparison";

const UNITS = { number: "A number", share: "The previous run" };

/** Shown while the check's text is one that they could have written. */
export function ComparisonFields(props: {
  that: string;
  /** The last run's, by name. */
  numbers: Map<string, number>;
  onChange(that: string): void;
}) {
  const { numbers } = props;
  const comparison = readComparison(props.that, [...numbers.keys()]);
  if (!comparison) return null;
  const { name, operator, amount, isShare } = comparison;
  const change = (part: Partial<Comparison>) =>
    props.onChange(writeComparison({ ...comparison, ...part }));
  const usual = (of: string) => comparisonFor(of, numbers.get(of) ?? 0);
  const names = [...numbers].map(([each, value]) => [each, `${each} (${plainNumber(value)})`]);

  return (
    <>
      <Choice
        label="Value"
        choices={Object.fromEntries(names)}
        value={name}
        onChange={(next) => change(isShare ? { name: next } : usual(next))}
      />
      <Choice
        label="Is"
        choices={OPERATORS}
        value={operator}
        onChange={(next) => change({ operator: next })}
      />
      <Choice
        label="Compared with"
        choices={UNITS}
        value={isShare ? "share" : "number"}
        onChange={(unit) =>
          change({ isShare: unit === "share", amount: unit === "share" ? 100 : usual(name).amount })
        }
      />
      <Field label={isShare ? "Per cent of its value" : "Number"}>
        {(wiring) => (
          <Input
            {...wiring}
            inputMode="decimal"
            value={String(amount)}
            faultOf={(text) => (readNumber(text) === null ? NUMBER_FAULT : undefined)}
            onChange={(text) => change({ amount: Number(text) })}
          />
        )}
      </Field>
    </>
  );
}

function Choice({ label, ...select }: { label: string } & Parameters<typeof Select>[0]) {
  return <Field label={label}>{(wiring) => <Select {...wiring} {...select} />}</Field>;
}
