import { useQuery } from "../api/hooks";
import { Notice } from "../ui/controls";
import { counted } from "../ui/format";
import { Limits, Suspended } from "./Site";

const CHECK_EVERY_MS = 15_000;
const SUSPENDED = "An administrator has suspended"; // That problem has a notice of its own.

/** While all is well it says nothing, but for any limits on the dashboard’s own tabs. */
export function Health({ showsOtherWorkspaces }: { showsOtherWorkspaces: boolean }) {
  const { data: status, error } = useQuery("status", {}, CHECK_EVERY_MS);
  if (!status || error) return null;
  const { suspension, limits } = status;
  const problems = status.problems.filter((each) => !(suspension && each.startsWith(SUSPENDED)));
  return (
    <>
      {suspension && <Suspended suspension={suspension} />}
      {!status.engineEnabled && (
        <Notice tone="warning">
          <strong>The engine is off, so nothing runs.</strong> Restart the server with{" "}
          <code>AutomationApp.engine_enabled</code> set to true.
        </Notice>
      )}
      {status.engineEnabled && !status.internalTimer && (
        <Notice tone="info">
          The timer is off. Schedules run only when something calls <code>due</code>.
        </Notice>
      )}
      {status.health === "stalled" && (
        <Notice tone="error">
          <strong>The engine has stalled.</strong> Run <code>jupyter automation doctor</code>.
        </Notice>
      )}
      {problems.map((problem) => (
        <Notice key={problem} tone="error">
          {problem}
        </Notice>
      ))}
      {showsOtherWorkspaces &&
        status.unservedWorkspaces.map(({ root, schedules, command }) => (
          <Notice key={root} tone="info">
            {root} has {counted(schedules, "schedule")} and no server. To serve it, run{" "}
            <code>{command}</code>
          </Notice>
        ))}
      {showsOtherWorkspaces && limits && <Limits limits={limits} />}
    </>
  );
}
