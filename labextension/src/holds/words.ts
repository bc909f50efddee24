import type { Held } from "../api/operations";
import { moment, size } from "../ui/format";

/** Long enough for a failure at night to be found in the morning. */
export const USUAL_HOLD = "12h";

/** Such as `step load, item Rome`. Empty for a lone notebook. */
export function partText({ step, item }: Pick<Held, "step" | "item">, itemName?: string): string {
  if (!step) return "";
  if (item === null) return `step ${step}`;
  return itemName ? `step ${step}, item ${itemName}` : `an item of step ${step}`;
}

export function untilText({ untilMs, memoryBytes }: Held): string {
  return `until ${moment(untilMs)}, using ${size(memoryBytes)}`;
}
