import { useHost, useTask } from "../api/hooks";
import { Button, Problem } from "../ui/controls";
import { debug, type HoldIds } from "./debug";

/** For a row of buttons. */
export function DebugButton({ ids, children = "Debug" }: { ids: HoldIds; children?: string }) {
  const host = useHost();
  const task = useTask();
  return (
    <>
      <Button
        kind="primary"
        icon="bug"
        hint="Open the notebook on its held kernel, at the cell that failed"
        onClick={() => task.perform(() => debug(host, ids))}
      >
        {children}
      </Button>
      {task.error && (
        <div class="ja-wide ja-last-in-row">
          <Problem error={task.error} />
        </div>
      )}
    </>
  );
}
