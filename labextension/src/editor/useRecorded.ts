import { SLOW_MS, useDebounced, useQuery } from "../api/hooks";
import { textAt } from "./document";
import { isChain, recordedFields } from "./slotInputs";

/** For a chain, `outputs.NAME` for each value in the last success of the automation that it follows. */
export function useRecorded(rule: unknown): string[] {
  const key = useDebounced(isChain(rule) ? textAt(rule, "trigger", "match", "key") : "", 300);
  const listed = useQuery(
    "occurrences",
    key ? { key, status: "succeeded", limit: 1 } : null,
    SLOW_MS,
  );
  const last = listed.isCurrent && !listed.error ? listed.data?.occurrences[0] : undefined;
  // A step's long values are only in the detail.
  const ids = last ? { key, occurrenceId: last.occurrenceId } : null;
  const detailed = useQuery("occurrences", ids, SLOW_MS);
  const steps = (detailed.isCurrent && detailed.data?.occurrences[0]?.detail?.steps) || [];
  return last ? recordedFields(last.outputs, steps) : [];
}
