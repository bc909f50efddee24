/** A working copy is a failed run's notebook, open on its held kernel. */
import type { NotebookPanel } from "@jupyterlab/notebook";
import type { Route } from "../dashboard/route";
import { Banner, type WorkingCopy } from "../holds/Banner";
import { cursorAt, debug, type HoldIds, idsOf } from "../holds/debug";
import { addBanner, type LabHost } from "./banner";
import { HeldSession, neverStartOrEnd } from "./heldSession";
import { showCell } from "./showCell";

/** `hasTabs` is false in Notebook 7, where the notebook is the whole page. */
export async function keepOnHeldKernel(
  panel: NotebookPanel,
  host: LabHost,
  show: (route: Route) => void,
  hasTabs: boolean,
): Promise<void> {
  const { context } = panel;
  neverStartOrEnd(context.sessionContext);
  panel.addClass("ja-working-copy");
  await context.ready;
  const origin = context.model.getMetadata("jupyter_automation")?.held as HoldIds | undefined;
  if (!origin || panel.isDisposed) return;
  const ids = idsOf(origin, origin);
  const session = new HeldSession(context.sessionContext, host.connection, ids);
  let hasShownCell = false;

  const copy: WorkingCopy = {
    path: () => context.path,
    isOnHeldKernel: () => session.isJoined,
    async join() {
      await session.join();
      if (hasShownCell || !session.attached) return;
      hasShownCell = true;
      copy.showFailedCell();
    },
    showFailedCell() {
      if (session.attached) void showCell(panel, cursorAt(session.attached.cellId));
    },
    async moveTo(next) {
      await debug(host, next);
      if (!hasTabs) return;
      if (context.model.dirty) await context.save();
      panel.dispose();
    },
  };
  addBanner(panel, host, <Banner ids={ids} copy={copy} show={show} />);
}
