import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { type KernelState, kernelTransport, READ_PATIENCE_MS, SILENT_AFTER_MS } from "./kernel";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function connected() {
  const listeners: Record<string, (message?: unknown) => void> = {};
  const kernel = {
    inbox: [] as Array<{ id: string; body: string }>,
    states: [] as KernelState[],
    isClosed: false,
    answerAll() {
      for (const { id, body } of kernel.inbox.splice(0)) {
        listeners["msg:custom"]?.({ id, reply: `did ${body}` });
      }
    },
    restart: () => listeners.comm_live_update?.(),
  };
  const model = {
    on(name: string, listener: (message?: unknown) => void) {
      listeners[name] = listener;
    },
    send(message: { id: string; body: string }) {
      if (kernel.isClosed) throw new Error("Cannot send");
      kernel.inbox.push(message);
    },
  };
  return { kernel, send: kernelTransport(model as never, (state) => kernel.states.push(state)) };
}

test("a change outwaits a busy kernel, and a read does not", async () => {
  const { kernel, send } = connected();
  const change = send("run", true);
  const read = send("get", false).catch((error) => error.code);
  await vi.advanceTimersByTimeAsync(100 * READ_PATIENCE_MS);
  expect([await read, kernel.states]).toEqual(["kernel_unavailable", ["silent"]]);
  kernel.answerAll();
  expect([await change, kernel.states]).toEqual(["did run", ["silent", "answering"]]);
});

test("a kernel that answers is never called silent", async () => {
  const { kernel, send } = connected();
  void send("get", false);
  await vi.advanceTimersByTimeAsync(SILENT_AFTER_MS - 1);
  kernel.answerAll();
  await vi.advanceTimersByTimeAsync(2 * READ_PATIENCE_MS);
  expect(kernel.states).toEqual([]);
});

test("a change that a restart overtakes is left in doubt", async () => {
  const { kernel, send } = connected();
  const change = send("run", true);
  kernel.restart();
  await expect(change).rejects.toThrow("Check whether this was done");
  await vi.advanceTimersByTimeAsync(SILENT_AFTER_MS);
  expect(kernel.states).toEqual(["gone"]);
});

test("a kernel that died unannounced is noticed at the next call", async () => {
  const { kernel, send } = connected();
  const earlier = send("run", true).catch((error) => error.code);
  kernel.isClosed = true;
  await expect(send("run", true)).rejects.toMatchObject({ code: "kernel_unavailable" });
  expect([await earlier, kernel.states]).toEqual(["outcome_unknown", ["gone"]]);
});
