import type { ComponentChildren } from "preact";
import type { KernelState } from "../api/kernel";
import { Notice } from "./controls";

/** A widget's content, under a word about its kernel if that does not answer. */
export function ThroughKernel(props: { state: KernelState; children: ComponentChildren }) {
  return (
    <div class="ja-stack">
      {props.state === "silent" && (
        <Notice tone="info">
          <strong>Waiting for the kernel.</strong> If it is busy, what you ask for here is done once
          it is free. If it has stopped, run this cell again.
        </Notice>
      )}
      {props.state === "gone" && (
        <Notice tone="warning">
          <strong>The kernel has restarted or stopped, so this view is out of date.</strong> Run its
          cell again. Your automations do not need this kernel.
        </Notice>
      )}
      <fieldset role="none" class="ja-through-kernel" disabled={props.state === "gone"}>
        {props.children}
      </fieldset>
    </div>
  );
}
