import { Dialog, showDialog } from "@jupyterlab/apputils";
import type { IDocumentManager } from "@jupyterlab/docmanager";
import { textAt, valueAt } from "../editor/document";

/** What a run reads. Outputs, a starting kernel and a blank cell also mark a notebook as changed. */
function programOf(notebook: unknown): string {
  const cells = valueAt(notebook, ["cells"]);
  if (!Array.isArray(cells)) return JSON.stringify(notebook);
  return JSON.stringify([
    textAt(notebook, "metadata", "kernelspec", "name"),
    cells
      .map((cell) => [[cell.source].flat().join(""), cell.cell_type, cell.metadata.tags ?? []])
      .filter(([source]) => source),
  ]);
}

export async function hasUnsavedCode(documents: IDocumentManager, path: string): Promise<boolean> {
  const context = documents.findWidget(path, null)?.context;
  if (!context?.model.dirty) return false;
  const type = context.contentsModel?.type === "notebook" ? "notebook" : "file";
  const saved = await documents.services.contents
    .get(path, { type, content: true })
    .catch(() => null);
  return !saved || programOf(saved.content) !== programOf(context.model.toJSON());
}

/** Runs use the file as saved. False means that they would rather not go on. */
export async function settleUnsavedChanges(
  documents: IDocumentManager,
  path: string,
  verb: "scheduling" | "running" | "editing its steps",
): Promise<boolean> {
  if (!(await hasUnsavedCode(documents, path))) return true;
  const { button } = await showDialog({
    title: `Save before ${verb}?`,
    body: `${path} has unsaved changes. Each run uses the ${path.endsWith(".ipynb") ? "notebook" : "file"} as it was last saved.`,
    buttons: [
      Dialog.cancelButton(),
      Dialog.cancelButton({ label: "Don’t Save", actions: ["skip"] }),
      Dialog.okButton({ label: "Save" }),
    ],
  });
  if (button.accept) await documents.findWidget(path, null)?.context.save();
  return button.accept || button.actions.includes("skip");
}
