/** What a run tells of its project: its commit, its memory, and why it could not run. */
import type { Item, Occurrence } from "../api/operations";
import { size } from "../ui/format";

const FAULTS: Record<string, string> = {
  out_of_memory: "Out of memory.",
  fetch_failed: "The fetch failed.",
  environment_failed: "The environment could not be prepared.",
};
const LIMITED_BY = {
  cgroup: "The system held it to its memory limit, with a cgroup.",
  watching: "Its memory limit was kept by watching, which a fast allocation can overshoot.",
};

/** Empty outside a repository. */
export function commitText(target: Occurrence["target"] | undefined): string {
  if (!target?.commit) return "";
  return `commit ${target.commit.slice(0, 7)}${target.dirty ? " with uncommitted changes" : ""}`;
}

export function ProjectFault({ reason }: { reason: string | null }) {
  return reason && Object.hasOwn(FAULTS, reason) ? <strong>{`${FAULTS[reason]}\n`}</strong> : null;
}

export function Memory({ run }: { run: Pick<Item, "peakMemoryBytes" | "memoryLimitedBy"> }) {
  const { peakMemoryBytes: peak, memoryLimitedBy: how } = run;
  if (!how) return null;
  return (
    <p class="ja-help">
      {peak ? `Peak memory: ${size(peak)}. ` : ""}
      {LIMITED_BY[how]}
    </p>
  );
}
