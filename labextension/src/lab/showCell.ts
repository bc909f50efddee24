import type { IDocumentManager } from "@jupyterlab/docmanager";
import { NotebookPanel } from "@jupyterlab/notebook";
import type { CellPlace } from "../api/opening";
import { findCell, findLine } from "./findCell";

type Document = NonNullable<ReturnType<IDocumentManager["open"]>>;

interface TextEditor {
  setCursorPosition(position: { line: number; column: number }): void;
  revealPosition(position: { line: number; column: number }): void;
}

/** Puts the cursor at that cell, in a notebook or in the text editor. */
export async function showCell(widget: Document, place: CellPlace): Promise<void> {
  await widget.revealed;
  if (widget.isDisposed) return;
  if (widget instanceof NotebookPanel) {
    const notebook = widget.content;
    const now = notebook.widgets.map(({ model }) => ({
      id: model.id,
      source: model.sharedModel.getSource(),
    }));
    notebook.deselectAll();
    notebook.activeCellIndex = findCell(now, place);
    // It is rejected when a later scroll takes its place.
    await notebook.scrollToItem(notebook.activeCellIndex, "center").catch(() => {});
    if (place.isToEdit) {
      if (!widget.isVisible) return; // A restored tab must not take the focus from behind.
      notebook.mode = "edit";
    }
  } else {
    const { editor } = widget.content as { editor?: TextEditor };
    const start = { line: findLine(widget.context.model.toString(), place), column: 0 };
    editor?.setCursorPosition(start);
    editor?.revealPosition(start);
  }
  widget.activate();
}
