import { LIVE_MS, useQuery } from "../api/hooks";
import { Button, Notice } from "../ui/controls";

/** The question before an automation is removed. */
export function Removal(props: {
  automationKey: string;
  name: string;
  /** As far as the caller knows, until the server has been asked. */
  seemsRunning: boolean;
  isBusy: boolean;
  onRemove(cancelRunning: boolean): void;
  onKeep(): void;
}) {
  const { automationKey: key, isBusy, onRemove } = props;
  const { data } = useQuery("occurrences", { key, status: "running", limit: 1 }, LIVE_MS);
  const isRunning = data ? data.occurrences.length > 0 : props.seemsRunning;
  const actions = (
    <>
      {isRunning && (
        <Button kind="danger" disabled={isBusy} onClick={() => onRemove(true)}>
          Cancel the run and remove
        </Button>
      )}
      <Button
        kind={isRunning ? undefined : "danger"}
        disabled={isBusy}
        onClick={() => onRemove(false)}
      >
        {isRunning ? "Remove, and let it finish" : "Remove it"}
      </Button>
      <Button takesFocus onClick={props.onKeep}>
        Keep it
      </Button>
    </>
  );
  return (
    <Notice tone="warning" actions={actions}>
      Remove {props.name}? {isRunning && <strong>A run is in progress. </strong>}
      No new run will start. Its files stay, and its history is kept under Removed.
    </Notice>
  );
}
