import { SLOW_MS, useQuery } from "../api/hooks";
import { Notice } from "../ui/controls";

/** Says nothing if something else runs the schedules, or wakes this server for them. */
export function Lifetime() {
  const status = useQuery("status", {}, SLOW_MS).data;
  if (!status?.stopsWithServer) return null;
  return (
    <div class="ja-wide">
      <Notice tone="info">
        Schedules stop when this Jupyter server does.{" "}
        {status.serveCommand ? (
          <>
            To keep them going, run <code>{status.serveCommand}</code> in a terminal outside
            Jupyter. Adding <code>--install</code> starts it at each login.
          </>
        ) : (
          "Ask the hub’s administrator for the service that wakes servers in time."
        )}
      </Notice>
    </div>
  );
}
