import type { Host } from "../api/hooks";
import type { CellPlace } from "../api/opening";
import type { Held } from "../api/operations";
import { notOpenedText } from "../ui/parts";

/** Which kernel is meant: an occurrence's, or that of one of its steps or items. */
export interface HoldIds {
  key: string;
  occurrenceId: string;
  step: string | null;
  item: number | null;
}

export function idsOf(
  { key, occurrenceId }: Pick<HoldIds, "key" | "occurrenceId">,
  { step, item }: Pick<Held, "step" | "item">,
): HoldIds {
  return { key, occurrenceId, step, item };
}

export function cursorAt(cellId: string): CellPlace {
  return { cells: [{ id: cellId, source: "" }], position: 1, isToEdit: true };
}

/** Opens the working copy on the held kernel, at the cell that failed. */
export async function debug(host: Pick<Host, "connection" | "open">, ids: HoldIds): Promise<void> {
  const { path, cellId } = await host.connection.call("attach_kernel", ids);
  if (host.open(path, cursorAt(cellId))) return;
  throw new Error(
    `${notOpenedText(path)} Open it in JupyterLab, or run “jupyter automation debug ${ids.key}” for a console.`,
  );
}
