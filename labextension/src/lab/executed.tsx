/** An executed copy is the record of a run. Editing it would mend nothing, and spoil the record. */
import type { NotebookPanel } from "@jupyterlab/notebook";
import { Widget } from "@lumino/widgets";
import { render } from "preact";
import { type Host, ONCE, useQuery } from "../api/hooks";
import { memoryOver } from "../api/memory";
import type { OutputOrigin } from "../api/operations";
import type { Route } from "../dashboard/route";
import { useOpenSource } from "../occurrences/Source";
import { Button, Notice, Problem } from "../ui/controls";
import { Root } from "../ui/Root";

type Show = (route: Route) => void;

export function keepAsRecord(
  panel: NotebookPanel,
  host: Omit<Host, "isShown" | "memory">,
  show: Show,
): void {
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

  const banner = addBanner(panel);
  // Or Firefox stops Shift+Tab there on its way to the banner, and JupyterLab sends it back.
  content.outerNode.tabIndex = -1;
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

  const memory = memoryOver(
    () => null,
    () => {},
  );
  render(
    <Root host={{ ...host, memory, isShown: () => panel.isVisible }}>
      <About path={path} show={show} />
    </Root>,
    banner.node.children[0] as Element,
  );
}

/** Lumino gives a header the least height that it allows, so that must follow its text. */
function addBanner(panel: NotebookPanel): Widget {
  const banner = new Widget();
  const inner = banner.node.appendChild(document.createElement("div"));
  const observer = new ResizeObserver(() => {
    banner.node.style.minHeight = `${inner.offsetHeight}px`;
    panel.contentHeader.fit();
  });
  observer.observe(inner);
  banner.addClass("ja-record");
  banner.disposed.connect(() => {
    observer.disconnect();
    render(null, inner);
  });
  panel.contentHeader.addWidget(banner);
  return banner;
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
  const actions = (
    <>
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
        {part}, so it is read-only.
      </Notice>
      <Problem error={error} />
    </>
  );
}
