import type { SiteLimits, Suspension } from "../api/operations";
import { Notice } from "../ui/controls";
import { counted, moment } from "../ui/format";

export function Suspended({ suspension: { reason, sinceMs } }: { suspension: Suspension }) {
  return (
    <Notice tone="error">
      <strong>
        An administrator suspended your automations{sinceMs > 0 && ` on ${moment(sinceMs)}`}.
      </strong>{" "}
      <q>{reason}</q> Nothing runs, and slots are skipped, until they lift it.
    </Notice>
  );
}

export function Limits({ limits }: { limits: SiteLimits }) {
  const { maxAutomations, minInterval, maxRun, maxMemory } = limits;
  const parts = [
    maxAutomations !== null && counted(maxAutomations, "automation"),
    minInterval && `slots at least ${minInterval} apart`,
    maxRun && `${maxRun} for a run`,
    maxMemory && `${maxMemory} of memory`,
  ];
  return <p class="ja-help">Your limits: {parts.filter(Boolean).join(", ")}.</p>;
}
