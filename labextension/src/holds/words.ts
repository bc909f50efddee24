import type { Held } from "../api/operations";
import { moment, size } from "../ui/format";

/** Long enough for a failure at night to be found in the morning. */
export const USUAL_HOLD = "12h";

/** Such as `step load, item 3`. Empty for a lone notebook. */
export function partText({ step, item }: Pick<Held, "step" | "item">, itemName?: string): string {
  if (!step) return "";
  return item === null ? `step ${step}` : `step ${step}, item ${itemName ?? item}`;
}

export function untilText({ untilMs, memoryBytes }: Held): string {
  return `until ${moment(untilMs)}, using ${size(memoryBytes)}`;
}
