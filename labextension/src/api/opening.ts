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

/** Each does nothing to a file that is not open. */
export interface OpenDocuments {
  save(path: string): Promise<void>;
  /** Has its changes saved or discarded. False means that they would rather not go on. */
  settle(path: string): Promise<boolean>;
  reload(path: string): Promise<void>;
}

/** How a widget asks the extension for them, which fills in `documents`. */
export const DOCUMENTS_EVENT = "jupyter-automation:documents";

export type DocumentsEvent = CustomEvent<{ documents?: OpenDocuments }>;

export function askForDocuments(): OpenDocuments | undefined {
  const event: DocumentsEvent = new CustomEvent(DOCUMENTS_EVENT, { detail: {} });
  window.dispatchEvent(event);
  return event.detail.documents;
}
