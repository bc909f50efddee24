/** The pickers are only a way to read and write the commonest checks. The server judges them. */
import { readNumber } from "../typing";

export const OPERATORS = {
  ">=": "at least",
  ">": "more than",
  "<=": "at most",
  "<": "less than",
  "==": "equal to",
  "!=": "other than",
};

export interface Comparison {
  /** Such as outputs.rows. */
  name: string;
  operator: string;
  amount: number;
  /** Whether the amount is a percentage of the previous run's value. */
  isShare: boolean;
}

/** Without the noise of binary fractions, which would make 7.000000000000001% of 0.07. */
function rounded(number: number): number {
  return Number(number.toPrecision(15));
}

/** Null for any other text, or for a value that is not among `names`. */
export function readComparison(text: string, names: string[]): Comparison | null {
  const [, name = "", operator = "", right = ""] =
    /^(.+?)\s*([<>]=?|[=!]=)\s*(.+)$/.exec(text.trim()) ?? [];
  if (!names.includes(name)) return null;
  const previous = `previous.${name}`;
  if (!right.endsWith(previous)) {
    const amount = readNumber(right);
    return amount === null ? null : { name, operator, amount, isShare: false };
  }
  const factor = right.slice(0, -previous.length).trim() || "1 *";
  const share = factor.endsWith("*") ? readNumber(factor.slice(0, -1)) : null;
  return share === null ? null : { name, operator, amount: rounded(share * 100), isShare: true };
}

export function writeComparison({ name, operator, amount, isShare }: Comparison): string {
  if (!isShare) return `${name} ${operator} ${amount}`;
  const factor = amount === 100 ? "" : `${rounded(amount / 100)} * `;
  return `${name} ${operator} ${factor}previous.${name}`;
}

/** One that the run with this value passes. A run is rarely wrong for being quick. */
export function comparisonFor(name: string, value: number): Comparison {
  return name === "duration"
    ? { name, operator: "<=", amount: Math.max(Math.ceil(2 * value), 60), isShare: false }
    : { name, operator: ">=", amount: value, isShare: false };
}
