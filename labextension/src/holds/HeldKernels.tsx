import type { HeldKernel } from "../api/operations";
import type { Route } from "../dashboard/route";
import { Notice } from "../ui/controls";
import { DebugButton } from "./DebugButton";
import { idsOf } from "./debug";
import { partText, untilText } from "./words";

export function HeldKernels(props: { kernels: HeldKernel[]; onRoute(route: Route): void }) {
  if (!props.kernels.length) return null;
  return (
    <section class="ja-stack" aria-label="Held kernels">
      {props.kernels.map((held) => {
        const { key, occurrenceId, title, step } = held;
        const show = () => props.onRoute({ view: "occurrences", key, occurrenceId });
        return (
          <Notice
            key={held.path}
            tone="info"
            icon="bug"
            actions={<DebugButton ids={idsOf(held, held)} />}
          >
            <button type="button" class="ja-link" onClick={show}>
              {title ?? key}
            </button>{" "}
            failed in cell {held.cell}
            {step && ` of ${partText(held)}`}. Its kernel is held {untilText(held)}.
          </Notice>
        );
      })}
    </section>
  );
}
