/** Keeps a working copy's session on the held kernel, where JupyterLab would start or end one. */
import type { ISessionContext, SessionContext } from "@jupyterlab/apputils";
import { type Connection, hasCode } from "../api/connection";
import type { AttachedKernel } from "../api/operations";
import type { HoldIds } from "../holds/debug";

const HANDS_OFF = { shouldStart: false, autoStartDefault: false, shutdownOnDispose: false };

/** It must be called before the notebook has loaded, which is when a kernel would start. */
export function neverStartOrEnd(session: ISessionContext): void {
  function insist() {
    session.kernelPreference = { ...session.kernelPreference, ...HANDS_OFF };
  }
  insist();
  session.kernelPreferenceChanged.connect(insist); // Settings are applied later, and again.
}

export class HeldSession {
  attached?: AttachedKernel;
  private joining?: Promise<void>;

  constructor(
    private readonly session: ISessionContext,
    private readonly connection: Connection,
    private readonly ids: HoldIds,
  ) {
    // Running a cell with no kernel calls this. True asks the user to choose one.
    session.startKernel = () =>
      this.join().then(
        () => !this.isJoined,
        (error) => hasCode(error, "not_found"),
      );
  }

  private get kernel() {
    const kernel = this.session.session?.kernel;
    return kernel && !kernel.isDisposed && kernel.connectionStatus !== "disconnected"
      ? kernel
      : undefined;
  }

  get isJoined(): boolean {
    return Boolean(this.attached) && this.kernel?.id === this.attached?.kernelId;
  }

  async join(): Promise<void> {
    if (this.isJoined && this.kernel?.connectionStatus === "connected") return;
    this.joining ??= this.attach().finally(() => {
      this.joining = undefined;
    });
    await this.joining;
  }

  private async attach(): Promise<void> {
    const { session } = this;
    const attached = await this.connection.call("attach_kernel", this.ids);
    if (attached.path !== session.path) return;
    await session.initialize();
    await session.sessionManager.refreshRunning(); // This drops a session of an earlier server.
    if (session.isDisposed) return;
    // Only this connects to the session that the server has made. `changeKernel` would add another.
    if (!this.kernel) await (session as SessionContext)._initialize();
    // The server ends the kernel that this replaces.
    if (this.kernel?.id !== attached.kernelId)
      await session.changeKernel({ id: attached.kernelId });
    this.attached = attached;
  }
}
