/** An executed copy is the record of a run. Editing it would mend nothing, and spoil the record. */
import type { NotebookPanel } from "@jupyterlab/notebook";
import { CALM_MS, ONCE, useQuery } from "../api/hooks";
import type { OutputOrigin, OverviewPage } from "../api/operations";
import type { Route } from "../dashboard/route";
import { DebugButton } from "../holds/DebugButton";
import { idsOf } from "../holds/debug";
import { useOpenSource } from "../occurrences/Source";
import { Button, Notice, Problem } from "../ui/controls";
import { addBanner, type LabHost } from "./banner";

type Show = (route: Route) => void;

export function keepAsRecord(panel: NotebookPanel, host: LabHost, show: Show): void {
  const { context, content } = panel;
  const { model, sessionContext, path } = context;
  sessionContext.kernelPreference = { ...sessionContext.kernelPreference, shouldStart: false };

  const isRecord = () => context.path === path; // Under another name, it is its owner's to edit.

  // JupyterLab learns only from the server that a file is read-only, and to the server it is not.
  Object.defineProperty(context, "contentsModel", {
    configurable: true,
    get() {
      const file = Reflect.get(Object.getPrototypeOf(context), "contentsModel", context);
      return file && isRecord() ? { ...file, writable: false } : file;
    },
  });
  // Or autosave would write it.
  model.stateChanged.connect(() => {
    if (isRecord()) model.dirty = false;
  }, panel);

  const banner = addBanner(panel, host, <About path={path} show={show} />);
  function lock() {
    if (panel.isDisposed) return;
    model.readOnly = isRecord();
    for (const cell of content.widgets) {
      cell.syncEditable = !isRecord(); // Or a copy made with Save As would be locked too.
      cell.readOnly = isRecord();
    }
    banner.setHidden(!isRecord());
  }
  void context.ready.then(lock);
  context.pathChanged.connect(lock, panel);
  model.cells.changed.connect(() => queueMicrotask(lock), panel);
}

function About({ path, show }: { path: string; show: Show }) {
  const { data: origin } = useQuery("locate_output", { path }, ONCE);
  if (origin) return <AboutKnown origin={origin} show={show} />;
  return <Notice tone="info">This is the record of a run, so it is read-only.</Notice>;
}

function AboutKnown({ origin, show }: { origin: OutputOrigin; show: Show }) {
  const { itemName, ...ids } = origin;
  const { key, occurrenceId, step } = ids;
  const { openSource, error } = useOpenSource(ids);
  const part = step && ` (step ${step}${itemName ? `, for ${itemName}` : ""})`;
  const heldIn = (page?: OverviewPage) =>
    page?.held.find(
      (each) => each.occurrenceId === occurrenceId && each.step === step && each.item === ids.item,
    );
  const held = heldIn(
    useQuery("overview", { limit: 1 }, (page) => (heldIn(page) ? CALM_MS : ONCE)).data,
  );
  const actions = (
    <>
      {held && <DebugButton ids={idsOf(held, held)} />}
      <Button icon="edit" onClick={openSource}>
        Edit the source
      </Button>
      <Button onClick={() => show({ view: "occurrences", key, occurrenceId })}>Show the run</Button>
    </>
  );
  return (
    <>
      <Notice tone="info" actions={actions}>
        This is the record of a run of {key}
        {part}, so it is read-only.{held && " Its kernel is held."}
      </Notice>
      <Problem error={error} />
    </>
  );
}
