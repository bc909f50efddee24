/** Keeps open documents in step with files that the server is about to read or write. */
import { Dialog, showDialog } from "@jupyterlab/apputils";
import type { IDocumentManager } from "@jupyterlab/docmanager";
import type { OpenDocuments } from "../api/opening";
import { hasUnsavedCode } from "./unsaved";

export function openDocuments(documents: IDocumentManager): OpenDocuments {
  const contextOf = (path: string) => documents.findWidget(path, null)?.context;

  async function save(path: string) {
    const context = contextOf(path);
    if (context?.model.dirty) await context.save();
  }

  async function settle(path: string) {
    if (!(await hasUnsavedCode(documents, path))) return save(path).then(() => true);
    const { button } = await showDialog({
      title: "Save the source before continuing?",
      body: `${path} has unsaved changes. The run continues with it as it is saved.`,
      buttons: [
        Dialog.cancelButton(),
        Dialog.warnButton({ label: "Discard Changes", actions: ["discard"] }),
        Dialog.okButton({ label: "Save" }),
      ],
    });
    if (button.actions.includes("discard")) await contextOf(path)?.revert();
    else if (button.accept) await save(path);
    return button.accept;
  }

  async function reload(path: string) {
    const context = contextOf(path);
    if (context && !context.model.dirty) await context.revert();
  }

  return { save, settle, reload };
}
