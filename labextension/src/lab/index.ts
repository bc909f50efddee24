import {
  ILabShell,
  ILayoutRestorer,
  type JupyterFrontEnd,
  type JupyterFrontEndPlugin,
} from "@jupyterlab/application";
import { ICommandPalette, WidgetTracker } from "@jupyterlab/apputils";
import { IDocumentManager } from "@jupyterlab/docmanager";
import { IFileBrowserFactory } from "@jupyterlab/filebrowser";
import { ILauncher } from "@jupyterlab/launcher";
import { INotebookTracker, type NotebookPanel } from "@jupyterlab/notebook";
import { Connection } from "../api/connection";
import {
  type CellPlace,
  DOCUMENTS_EVENT,
  type DocumentsEvent,
  OPEN_EVENT,
  type OpenEvent,
} from "../api/opening";
import { RUNS_FOLDER } from "../api/operations";
import { type Route, routeToSchedule } from "../dashboard/route";
import { openDocuments } from "./documents";
import { keepAsRecord } from "./executed";
import { announceFailures } from "./failures";
import { Panel, scheduleIcon } from "./Panel";
import { followRenames } from "./renames";
import { serverTransport } from "./server";
import { showCell } from "./showCell";
import { settleUnsavedChanges } from "./unsaved";
import { keepOnHeldKernel } from "./workingCopy";

const DASHBOARD = "jupyter-automation:dashboard";
const NEW = "jupyter-automation:new";
const SCHEDULE = "jupyter-automation:schedule";
const SCHEDULE_FILE = "jupyter-automation:schedule-file";
const MAKE_WORKFLOW = "jupyter-automation:make-workflow";
const EDIT_WORKFLOW = "jupyter-automation:edit-workflow";
const RUNS = `${RUNS_FOLDER}/`;
const LEAST_TO_SPLIT_PX = 560;

function activate(
  app: JupyterFrontEnd,
  documents: IDocumentManager,
  labShell: ILabShell | null,
  notebooks: INotebookTracker | null,
  browsers: IFileBrowserFactory | null,
  launcher: ILauncher | null,
  palette: ICommandPalette | null,
  restorer: ILayoutRestorer | null,
): void {
  const { commands, shell, serviceManager } = app;
  const connection = new Connection(serverTransport(serviceManager.serverSettings));
  const tracker = new WidgetTracker<Panel>({ namespace: "jupyter-automation" });

  function open(path: string, cell?: CellPlace): boolean {
    // Not on top of the panel, if a notebook is beside it.
    const options = { ref: notebooks?.currentWidget?.id };
    const widget = documents.openOrReveal(path, "default", undefined, options);
    if (widget && cell) void showCell(widget, cell);
    return Boolean(widget);
  }

  const saveBeforeRun = (path: string) => settleUnsavedChanges(documents, path, "running");
  const host = { connection, open, saveBeforeRun, documents: openDocuments(documents) };

  function show(route?: Route, { beside, search }: { beside?: string; search?: string } = {}) {
    const panel = tracker.currentWidget ?? new Panel(host);
    if (!tracker.has(panel)) void tracker.add(panel);
    if (route) panel.go(route, search);
    if (!labShell) {
      // Notebook 7 has room for one document, and for panels at its sides.
      if (!panel.parent) shell.add(panel, "right");
      if (!panel.isVisible) shell.activateById(panel.id);
      return;
    }
    if (!panel.isAttached || (beside && !panel.isVisible)) {
      shell.add(panel, "main", beside ? { mode: "split-right", ref: beside } : {});
    }
    shell.activateById(panel.id);
  }

  async function schedule(path: string) {
    const notebook = documents.findWidget(path, null);
    const isNarrow = notebook?.isVisible && notebook.node.clientWidth < LEAST_TO_SPLIT_PX;
    const beside = isNarrow ? undefined : notebook?.id;
    // An executed copy or a working copy is no notebook to schedule: its automation is in the list.
    if (path.startsWith(RUNS)) return show({ view: "list" }, { beside, search: "" });
    if (!(await settleUnsavedChanges(documents, path, "scheduling"))) return;
    const route = await routeToSchedule(connection, path);
    show(route, { beside, search: route.view === "list" ? path : undefined });
  }

  const selected = () => [...(browsers?.tracker.currentWidget?.selectedItems() ?? [])];

  function makeWorkflow() {
    const paths = selected()
      .filter(({ type }) => type === "notebook")
      .map(({ path }) => path);
    // By name, whatever the order of the clicks: 2_clean comes before 10_report.
    const notebooks = paths.sort(new Intl.Collator("en", { numeric: true }).compare);
    show({ view: "workflow", subject: { notebooks } });
  }

  commands.addCommand(DASHBOARD, {
    label: ({ isLauncher }) => (isLauncher ? "Automations" : "Show Automations"),
    caption: "Scheduled notebooks and their results",
    icon: ({ isLauncher }) => (isLauncher ? scheduleIcon : undefined),
    execute: ({ isRestored }) => show(isRestored ? undefined : { view: "list" }),
  });
  commands.addCommand(NEW, { label: "New Automation…", execute: () => show({ view: "new" }) });
  commands.addCommand(SCHEDULE, {
    label: "Schedule Notebook…",
    caption: "Run this notebook on a schedule",
    icon: ({ toolbar }) => (toolbar ? scheduleIcon : undefined),
    isEnabled: () => Boolean(notebooks?.currentWidget),
    execute: () => notebooks?.currentWidget && schedule(notebooks.currentWidget.context.path),
  });
  commands.addCommand(SCHEDULE_FILE, {
    label: "Schedule…",
    icon: scheduleIcon,
    execute: () => {
      const [item] = selected();
      return item && schedule(item.path);
    },
  });
  commands.addCommand(MAKE_WORKFLOW, { label: "Make a Workflow…", execute: makeWorkflow });
  commands.addCommand(EDIT_WORKFLOW, {
    label: "Edit Workflow Steps",
    execute: async () => {
      const [item] = selected();
      if (item && (await settleUnsavedChanges(documents, item.path, "editing its steps"))) {
        show({ view: "workflow", subject: { path: item.path } });
      }
    },
  });
  notebooks?.currentChanged.connect(() => commands.notifyCommandChanged(SCHEDULE));

  launcher?.add({ command: DASHBOARD, category: "Other", args: { isLauncher: true } });
  for (const command of [DASHBOARD, NEW, SCHEDULE]) {
    palette?.addItem({ command, category: "Automations" });
  }
  const restoring = { command: DASHBOARD, args: () => ({ isRestored: true }), name: () => "panel" };
  if (labShell) void restorer?.restore(tracker, restoring);

  window.addEventListener(OPEN_EVENT, (event) => {
    const { detail: path, cell } = event as OpenEvent;
    if (open(path, cell)) event.preventDefault();
  });
  window.addEventListener(DOCUMENTS_EVENT, (event) => {
    (event as DocumentsEvent).detail.documents = host.documents;
  });
  // What a run saved in its `output_dir` is neither its executed copy nor its working copy.
  const isOurs = (path: string) =>
    path.startsWith(RUNS) && !/_[0-9a-z]{8}(_(attempt|item|repeat)\d+)*_files\//.test(path);
  app.docRegistry.addWidgetExtension("Notebook", {
    createNew(panel: NotebookPanel) {
      const { path } = panel.context;
      if (!isOurs(path)) return;
      if (path.endsWith(".debug.ipynb"))
        void keepOnHeldKernel(panel, host, show, Boolean(labShell));
      else keepAsRecord(panel, host, show);
    },
  });
  followRenames(connection, serviceManager.contents);
  void app.restored.then(() => announceFailures(host, show));
}

const plugin: JupyterFrontEndPlugin<void> = {
  id: "jupyter-automation:plugin",
  description: "Schedules notebooks, and shows what they did.",
  autoStart: true,
  requires: [IDocumentManager],
  optional: [
    ILabShell,
    INotebookTracker,
    IFileBrowserFactory,
    ILauncher,
    ICommandPalette,
    ILayoutRestorer,
  ],
  activate,
};

export default plugin;
