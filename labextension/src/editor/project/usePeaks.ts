import { SLOW_MS, useQuery } from "../../api/hooks";
import { size } from "../../ui/format";
import { isUnfinished } from "../../ui/status";

const SEARCHED = 20;
const SHOWN = 5;

/** A run that was stopped for its memory would have taken more. */
function peakText(run: { peakMemoryBytes: number | null; reason: string | null }): string {
  return size(run.peakMemoryBytes ?? 0) + (run.reason === "out_of_memory" ? " when stopped" : "");
}

/** How much memory an automation's recent runs took, or one step of its last run. */
export function usePeaks(key: string | undefined, stepId?: string): string | undefined {
  const listed = useQuery("occurrences", key ? { key, limit: SEARCHED } : null, SLOW_MS);
  const ran = (listed.data?.occurrences ?? []).filter((each) => each.target && !isUnfinished(each));
  // A workflow's peaks are its steps', which are only in the detail.
  const flow = ran[0]?.target?.type === "workflow" ? ran[0] : undefined;
  const ids = key && flow ? { key, occurrenceId: flow.occurrenceId } : null;
  const steps = useQuery("occurrences", ids, SLOW_MS).data?.occurrences[0]?.detail?.steps ?? [];
  if (flow || stepId) {
    const peaks = steps
      .filter((each) => each.peakMemoryBytes && (!stepId || each.id === stepId))
      .toSorted((one, other) => Number(other.peakMemoryBytes) - Number(one.peakMemoryBytes))
      .map((each) => `${peakText(each)} in ${each.id}`);
    return peaks.length ? `Peak of the last run: ${peaks.slice(0, SHOWN).join(", ")}` : undefined;
  }
  const peaks = ran.filter((each) => each.peakMemoryBytes).map(peakText);
  return peaks.length
    ? `Recent peaks, newest first: ${peaks.slice(0, SHOWN).join(", ")}`
    : undefined;
}
