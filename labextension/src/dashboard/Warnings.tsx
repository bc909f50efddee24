import { SLOW_MS, useQuery } from "../api/hooks";
import type { AutomationDetail } from "../api/operations";
import { Notice } from "../ui/controls";

/** What the editor would warn of now: things that do not block it, but may make it fail or idle. */
export function Warnings({ automation: { definition } }: { automation: AutomationDetail }) {
  const { data, error, isCurrent } = useQuery("validate", { definition }, SLOW_MS);
  const found = isCurrent && !error ? (data?.diagnostics ?? []) : [];
  const messages = found.filter((each) => each.severity === "warning").map((each) => each.message);
  return messages.length ? <Notice tone="warning">{messages.join("\n")}</Notice> : null;
}
