/** Speaks up when a file that an automation needs is renamed, moved or deleted in JupyterLab. */
import { Dialog, showDialog, showErrorMessage } from "@jupyterlab/apputils";
import type { Contents } from "@jupyterlab/services";
import { Widget } from "@lumino/widgets";
import { CHANGED_EVENT, type Connection, messageOf } from "../api/connection";
import type { ManifestRenaming, Renaming, Standing } from "../api/operations";
import { type Edit, editedIn } from "../editor/document";
import { counted } from "../ui/format";
import { inSyntaxOf, isManifestName } from "../workflow/steps";

const MOST_LISTED = 12;

interface Named {
  key: string;
  title: string | null;
}

function nameOf({ key, title }: Named): string {
  return `“${title || key}”`;
}

function subjectOf(all: Named[]): string {
  return all[0] && !all[1] ? nameOf(all[0]) : counted(all.length, "automation");
}

function bodyOf(text: string, lines: string[]): Widget {
  const body = new Widget();
  const list = document.createElement("ul");
  const more = lines.length - MOST_LISTED;
  for (const line of more > 1 ? [...lines.slice(0, MOST_LISTED), `and ${more} more`] : lines) {
    list.appendChild(document.createElement("li")).append(line);
  }
  body.node.append(text, list);
  body.addClass("ja-dialog");
  return body;
}

async function forEach<T extends Named>(
  all: T[],
  title: string,
  act: (one: T) => Promise<unknown>,
) {
  const faults: string[] = [];
  for (const each of all) {
    await act(each).catch((error) => faults.push(`${nameOf(each)}: ${messageOf(error)}`));
  }
  if (faults.length) await showErrorMessage(title, faults.join("\n"));
}

async function offerToFollow(connection: Connection, fromPath: string, toPath: string) {
  // A rename on another drive, or without our server, is none of our business.
  const found = await connection.call("preview_rename", { fromPath, toPath }).catch(() => null);
  const news = `${fromPath} is now ${toPath}.`;
  if (found?.automations.length) await offerForAutomations(connection, news, found.automations);
  for (const each of found?.manifests ?? []) await offerForSteps(connection, news, each);
}

async function offerForSteps(connection: Connection, news: string, manifest: ManifestRenaming) {
  const { path, changes, textHash: expectedTextHash } = manifest;
  const lines = changes.map(
    ({ step, before, after }) => `Step ${step}: ${before} becomes ${after}`,
  );
  const { button } = await showDialog({
    title: "Update the workflow?",
    body: bodyOf(`${news} Until ${path} is updated, it cannot run.`, lines),
    buttons: [Dialog.cancelButton({ label: "Leave" }), Dialog.okButton({ label: "Update" })],
  });
  if (!button.accept) return;
  const edits = changes.map(({ field, after }): Edit => [field.split("."), after]);
  try {
    const text = inSyntaxOf(path, editedIn("workflow", manifest.text, edits));
    await connection.call("save_workflow", { path, text, expectedTextHash });
  } catch (error) {
    await showErrorMessage("Not updated", messageOf(error));
  }
}

async function offerForAutomations(connection: Connection, news: string, affected: Renaming[]) {
  const own = affected.filter((each) => !each.pack);
  const lines = affected.flatMap((each) =>
    each.changes.map(({ field, after }) => {
      const where = each.pack ? `. Change it in the pack ${each.pack}, and import that again.` : "";
      return `${nameOf(each)}: ${field} ${each.pack ? "should be" : "becomes"} ${after}${where}`;
    }),
  );
  const { button } = await showDialog({
    title: own.length ? "Update the schedule?" : "Update the pack",
    body: bodyOf(`${news} The old path is in ${subjectOf(affected)}.`, lines),
    buttons: own.length
      ? [Dialog.cancelButton({ label: "Leave" }), Dialog.okButton({ label: "Update" })]
      : [Dialog.cancelButton({ label: "Close" })],
  });
  if (!button.accept) return;
  await forEach(own, "Not updated", ({ key, activationId, contentHash, patch }) => {
    const guards = { expectedActivationId: activationId, expectedContentHash: contentHash };
    return connection.call("update", { key, ...guards, patch });
  });
}

async function automationsUnder(connection: Connection, under: string): Promise<Standing[]> {
  const found: Standing[] = [];
  let cursor: string | null = null;
  do {
    const page: { automations: Standing[]; nextCursor: string | null } = await connection.call(
      "overview",
      { under, withSteps: true, cursor, limit: 100 },
    );
    found.push(...page.automations);
    cursor = page.nextCursor;
  } while (cursor);
  return found;
}

async function offerToRemove(connection: Connection, path: string) {
  const affected = await automationsUnder(connection, path).catch(() => []);
  if (!affected.length) return;
  const own = affected.filter((each) => !each.source.pack);
  const lines = affected.map((each) => {
    const { pack } = each.source;
    return `${nameOf(each)}: ${each.description}${pack ? `. It stays, as part of the pack ${pack}.` : ""}`;
  });
  const { button } = await showDialog({
    title: `A scheduled ${isManifestName(path) ? "workflow" : "notebook"} was deleted`,
    body: bodyOf(`Until ${path} is back, ${subjectOf(affected)} cannot run.`, lines),
    buttons: [
      Dialog.cancelButton({ label: "Keep" }),
      ...(own.length
        ? [Dialog.warnButton({ label: `Remove ${counted(own.length, "automation")}` })]
        : []),
    ],
    defaultButton: 0,
  });
  if (!button.accept) return;
  await forEach(own, "Not removed", ({ key, activationId }) =>
    connection.call("remove", { key, expectedActivationId: activationId }),
  );
}

export function followRenames(connection: Connection, contents: Contents.IManager): void {
  // One at a time: several files move together, and each answer changes what the next one finds.
  let turn = Promise.resolve();
  contents.fileChanged.connect((_, { type, oldValue, newValue }) => {
    const [from, to] = [oldValue?.path, newValue?.path];
    if (!from || (type !== "rename" && type !== "delete")) return;
    window.dispatchEvent(new Event(CHANGED_EVENT));
    const offer = () =>
      to ? offerToFollow(connection, from, to) : offerToRemove(connection, from);
    turn = turn.then(offer, offer);
  });
}
