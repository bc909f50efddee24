import { useEffect, useState } from "preact/hooks";
import { hasCode, messageOf } from "../api/connection";
import { CALM_MS, useHost, useQuery, useTask } from "../api/hooks";
import { isObject, isSame, type JsonObject, readJson, writeJson } from "../api/json";
import { Button, Loading, Notice, Problem, useUniqueId } from "../ui/controls";
import { Diff } from "../ui/Diff";

/** The text being typed, and the checkpoint that it started from. */
interface Draft {
  text: string;
  activationId: string;
  stateVersion: number;
}

function readState(text: string): { state?: JsonObject; fault?: string } {
  try {
    const state = readJson(text);
    return isObject(state) ? { state } : { fault: "State is a JSON object. Put it in { }." };
  } catch (error) {
    return { fault: `This is not JSON. ${messageOf(error)}.` };
  }
}

export function State(props: { automationKey: string; onShown?(json: string): void }) {
  const { automationKey: key, onShown } = props;
  const { connection, memory } = useHost();
  const id = useUniqueId();
  const task = useTask();
  const [draft, setDraft] = useState(memory.get(`state ${key}`) as Draft | undefined);
  const automation = useQuery("get", { key }, CALM_MS);
  const activationId = automation.data?.activationId;
  const guard = activationId ? { key, expectedActivationId: activationId } : null;
  const saved = useQuery("get_state", guard, CALM_MS);
  const stateVersion = saved.data?.stateVersion;
  const shown = writeJson(saved.data);
  useEffect(() => onShown?.(shown), [shown, onShown]);

  // As after a save whose reply was lost: there is nothing left to save, and no conflict.
  useEffect(() => {
    const hasMoved = draft && draft.stateVersion !== stateVersion && saved.data;
    if (hasMoved && isSame(readState(draft.text).state, saved.data?.state)) keep(undefined);
  }, [shown]);

  const error = automation.error ?? saved.error;
  if (!saved.data || !activationId) return <Loading error={error} />;
  const latest = { activationId, stateVersion: saved.data.stateVersion };
  const savedText = writeJson(saved.data.state, 2);
  const text = draft?.text ?? savedText;
  const { state, fault } = readState(text);
  const isStale =
    draft && (draft.stateVersion !== stateVersion || draft.activationId !== activationId);

  function keep(next: Draft | undefined) {
    memory.set(`state ${key}`, next);
    setDraft(next);
    task.dismiss();
  }

  function save(over: Omit<Draft, "text">) {
    if (!state) return;
    void task.perform(async () => {
      await connection.call("checkpoint", {
        key,
        state,
        expectedActivationId: over.activationId,
        expectedStateVersion: over.stateVersion,
      });
      keep(undefined);
    });
  }

  return (
    <div class="ja-stack">
      <Problem error={error} />
      <div class="ja-field">
        <div class="ja-row">
          <h3>
            <label for={id}>State</label>
          </h3>
          <span class="ja-muted" role="status">
            Version {stateVersion}
          </span>
        </div>
        <textarea
          id={id}
          rows={Math.min(Math.max(text.split("\n").length + 1, 6), 24)}
          spellcheck={false}
          value={text}
          aria-invalid={Boolean(fault)}
          aria-describedby={`${id}-notes`}
          onInput={(event) => keep({ ...(draft ?? latest), text: event.currentTarget.value })}
        />
        <p id={`${id}-notes`} class="ja-help">
          Each run reads this as <code>jupyter_automation.current().state</code>, and saves it if it
          succeeds.
        </p>
      </div>
      {fault && <Notice tone="error">{fault}</Notice>}
      {isStale && !task.isBusy && (
        <>
          <Notice tone="warning">
            The state changed while you were editing. Your draft is kept, and would change version{" "}
            {stateVersion} like this:
          </Notice>
          <Diff before={savedText} after={text} />
        </>
      )}
      {!hasCode(task.error, "stale_state_version") && <Problem error={task.error} />}
      <div class="ja-row">
        {/* Two buttons, so that a click meant for one never lands on the other. */}
        <Button
          kind="primary"
          disabled={!draft || !state || isStale || task.isBusy}
          onClick={() => draft && save(draft)}
        >
          Save
        </Button>
        {draft && <Button onClick={() => keep(undefined)}>Discard changes</Button>}
        {isStale && !task.isBusy && (
          <Button disabled={!state} onClick={() => save(latest)}>
            Overwrite version {stateVersion}
          </Button>
        )}
      </div>
    </div>
  );
}
