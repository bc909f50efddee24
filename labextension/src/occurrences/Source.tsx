/** The ways from a failure to the file that would mend it. */
import type { Params } from "../api/connection";
import { ONCE, useHost, useQuery, useTask } from "../api/hooks";
import { Button, Code, Problem } from "../ui/controls";
import { Icon } from "../ui/Icon";
import { notOpenedText } from "../ui/parts";
import type { Executed } from "./Execution";

type Ids = Params<"get_source">;

/** Whether runs use a published copy, which an edit does not reach. */
export function isFrozen(target: Executed["target"]): boolean {
  return target?.type === "workflow" || target?.type === "tool";
}

/** The path is asked for at the click, since the file may have been renamed since the run. */
export function useOpenSource(ids: Ids) {
  const { connection, open } = useHost();
  const task = useTask();
  const openSource = () =>
    task.perform(async () => {
      const { path, cells, failingCell } = await connection.call("get_source", ids);
      if (!path) throw new Error("It has no notebook or prompt to edit.");
      const cell = failingCell ? { cells, position: failingCell } : undefined;
      if (!open(path, cell)) throw new Error(notOpenedText(path));
    });
  return { openSource, error: task.error };
}

export function EditSource({ executed: { target }, ids }: { executed: Executed; ids: Ids }) {
  const hasSource = target?.type === "notebook" || target?.type === "prompt";
  const { openSource, error } = useOpenSource(ids);
  const note = useQuery("get_source", hasSource && ids.step ? ids : null, ONCE).data?.note;
  if (!hasSource) return null;
  return (
    <>
      <Button icon="edit" onClick={openSource}>
        Edit the source
      </Button>
      {note && <p class="ja-help ja-wide ja-last-in-row">{note}</p>}
      {error && (
        <div class="ja-wide ja-last-in-row">
          <Problem error={error} />
        </div>
      )}
    </>
  );
}

export function FailingCell(props: { position: number; source?: string | null; ids: Ids }) {
  const { openSource, error } = useOpenSource(props.ids);
  return (
    <div class="ja-part">
      <h4>
        <button type="button" class="ja-link" title="Open it in the source" onClick={openSource}>
          Cell {props.position} <Icon name="open" />
        </button>
      </h4>
      <Problem error={error} />
      {props.source && <Code>{props.source}</Code>}
    </div>
  );
}
