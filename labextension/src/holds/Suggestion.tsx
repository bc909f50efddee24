/** After a slow run has failed in a cell, offers to hold the kernel next time. */
import { useState } from "preact/hooks";
import { SLOW_MS, useHost, useQuery, useTask } from "../api/hooks";
import { valueAt } from "../editor/document";
import { durationOf } from "../occurrences/Charts";
import type { Detailed } from "../occurrences/Execution";
import { Button, Notice, Problem } from "../ui/controls";
import { duration } from "../ui/format";
import { USUAL_HOLD } from "./words";

const SLOW_RUN_MS = 5 * 60_000;
const POLICY = ["automation", "policy", "holdOnFailure"];

/** How long a notebook ran before one of its cells failed. */
function lostMs(occurrence: Detailed): number {
  const failed = (occurrence.steps.length ? occurrence.steps : [occurrence]).filter(
    ({ status, reason }) => status === "failed" && reason === "cell_error",
  );
  return Math.max(0, ...failed.map((each) => durationOf(each) ?? 0));
}

export function Suggestion({ occurrence, onLeave }: { occurrence: Detailed; onLeave(): void }) {
  const { key, executor, definition } = occurrence;
  const { connection } = useHost();
  const task = useTask();
  const [isOn, setOn] = useState(false);
  const tookMs = lostMs(occurrence);
  const mayHelp = tookMs > SLOW_RUN_MS && !executor && !valueAt(definition, POLICY);
  const now = useQuery("get", mayHelp ? { key } : null, SLOW_MS).data;
  if (isOn) {
    return (
      <Notice tone="good">From now on, a failed run’s kernel is held for {USUAL_HOLD}.</Notice>
    );
  }
  const isEditable = now?.source.type === "local" && now.effectiveStatus !== "removed";
  if (!isEditable || valueAt(now.definition, POLICY)) return null;

  const turnOn = () =>
    task.perform(async () => {
      await connection.call("update", {
        key,
        expectedActivationId: now.activationId,
        expectedContentHash: now.contentHash,
        patch: { policy: { holdOnFailure: USUAL_HOLD } },
      });
      onLeave();
      setOn(true);
    });
  return (
    <>
      <Notice
        tone="info"
        icon="bug"
        actions={<Button onClick={turnOn}>Hold the kernel next time</Button>}
      >
        It ran for {duration(tookMs)} before it failed. With its kernel held, you could mend the
        cell and continue from there.
      </Notice>
      <Problem error={task.error} />
    </>
  );
}
