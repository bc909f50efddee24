import { SLOW_MS, useDebounced, useQuery } from "../../api/hooks";
import { Verdict, VerdictIcon } from "../../occurrences/Checks";
import { Problem } from "../../ui/controls";
import { instant } from "../../ui/format";
import { hindsightText } from "./words";

/** How one check would have judged the recent runs. Asked alone, so that no other's fault hides it. */
export function Hindsight({ automationKey, that }: { automationKey: string; that: string }) {
  const settled = useDebounced(that, 300);
  const asked = settled.trim() ? { key: automationKey, checks: [settled] } : null;
  const { data, error, isCurrent } = useQuery("preview_checks", asked, SLOW_MS);
  if (error) {
    return (
      <div class="ja-wide">
        <Problem error={error} />
      </div>
    );
  }
  const runs = (data?.runs ?? []).flatMap((run) => run.checks.map((check) => ({ ...run, check })));
  if (!runs.length) return null;
  return (
    <details class="ja-wide ja-hindsight" aria-busy={!isCurrent || settled !== that}>
      <summary>
        <span aria-live="polite">{hindsightText(runs.map(({ check }) => check.passed))}</span>{" "}
        <span class="ja-verdicts">
          {runs.toReversed().map(({ occurrenceId, check }) => (
            <VerdictIcon key={occurrenceId} check={check} />
          ))}
        </span>
      </summary>
      <ul>
        {runs.map(({ occurrenceId, scheduledAtMs, timezone, check }) => (
          <Verdict key={occurrenceId} check={check}>
            <span class="ja-muted">{instant(scheduledAtMs, timezone)}: </span>
          </Verdict>
        ))}
      </ul>
    </details>
  );
}
