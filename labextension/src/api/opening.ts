import type { SourceCell } from "./operations";

/** How a widget asks the JupyterLab extension to open a file. Cancelling the event means "done". */
export const OPEN_EVENT = "jupyter-automation:open";

/** A notebook's cells as they ran, and which of them to show, from 1. */
export interface CellPlace {
  cells: SourceCell[];
  position: number;
  /** Whether the cursor goes into the cell, ready for typing. */
  isToEdit?: boolean;
}

/** The cell is not in `detail`, since a kernel and its server may be of different releases. */
export type OpenEvent = CustomEvent<string> & { cell?: CellPlace };

export function askToOpen(path: string, cell?: CellPlace): boolean {
  const event: OpenEvent = new CustomEvent(OPEN_EVENT, { detail: path, cancelable: true });
  event.cell = cell;
  return !window.dispatchEvent(event);
}
