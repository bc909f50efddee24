import type { AnyModel } from "@anywidget/types";
import { ulid } from "ulid";
import { ApiError, type Transport } from "./connection";

export const SILENT_AFTER_MS = 4000;
export const READ_PATIENCE_MS = 30_000;

export type KernelState = "answering" | "silent" | "gone";

interface Pending {
  isChange: boolean;
  resolve(reply: string): void;
  reject(error: ApiError): void;
}

/**
 * Calls go by way of the kernel, which holds the credentials.
 *
 * A busy kernel keeps a message until it is free, and none can be taken back. So a change waits
 * for as long as the kernel lives, while a read is given up and asked again.
 */
export function kernelTransport(
  model: Pick<AnyModel, "on" | "send">,
  onState: (state: KernelState) => void,
): Transport {
  const pending = new Map<string, Pending>();
  let state: KernelState = "answering";
  let silence: ReturnType<typeof setTimeout> | undefined;

  function become(next: KernelState) {
    clearTimeout(silence);
    silence = undefined;
    if (next !== state) onState(next);
    state = next;
  }

  function expectAnswer() {
    silence ??= setTimeout(() => become("silent"), SILENT_AFTER_MS);
  }

  function take(id: string): Pending | undefined {
    const call = pending.get(id);
    pending.delete(id);
    return call;
  }

  const unanswered = () => new ApiError("kernel_unavailable", "The kernel does not answer.");

  function lose() {
    become("gone");
    const doubt = "The kernel stopped before it answered. Check whether this was done.";
    for (const { isChange, reject } of pending.values()) {
      reject(isChange ? new ApiError("outcome_unknown", doubt) : unanswered());
    }
    pending.clear();
  }

  model.on("msg:custom", (message: { id: string; reply: string }) => {
    take(message.id)?.resolve(message.reply);
    become("answering");
    if (pending.size) expectAnswer();
  });
  // ipywidgets says this when it disconnects a widget from a kernel that restarts.
  model.on("comm_live_update", lose);

  return (body, isChange) =>
    new Promise((resolve, reject) => {
      const id = ulid();
      try {
        model.send({ id, body });
      } catch {
        lose();
        return reject(unanswered());
      }
      pending.set(id, { isChange, resolve, reject });
      if (state !== "gone") expectAnswer();
      if (!isChange) setTimeout(() => take(id)?.reject(unanswered()), READ_PATIENCE_MS);
    });
}
