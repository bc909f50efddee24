import { useState } from "preact/hooks";
import type { Params } from "../api/connection";
import { ONCE, useDebounced, useQuery } from "../api/hooks";
import type { JsonObject } from "../api/json";
import { Notice, Problem } from "../ui/controls";
import { Values } from "../ui/parts";
import { namesAt, textAt } from "./document";
import { Field, Input } from "./fields";
import { isChain, RECORDED } from "./slotInputs";
import { readTyped } from "./typing";

/** What the draft would make of an event. It asks only for the fields that the draft reads. */
export function SampleEvent({ rule, draft }: { rule: JsonObject; draft: Params<"preview"> }) {
  const [typed, setTyped] = useState<Record<string, string>>({});
  const settled = useDebounced(typed, 400);
  const mapped = namesAt(rule, "action", "eventInputs").map((name) =>
    textAt(rule, "action", "eventInputs", name),
  );
  const isFile = Boolean(textAt(rule, "trigger", "glob"));
  const names = isFile ? ["path"] : [...new Set([...namesAt(rule, "trigger", "match"), ...mapped])];
  const given = Object.entries(settled).filter(([name, text]) => text && names.includes(name));
  const sampleEvent = Object.fromEntries(given);
  const { data, error } = useQuery(
    "preview",
    given.length ? { ...draft, sampleEvent } : null,
    ONCE,
  );
  // The server works a file's other fields out from its path.
  const lacking = isFile ? [] : mapped.filter((name) => !Object.hasOwn(sampleEvent, name));

  // A sample's fields are all text, but a recorded value keeps its type.
  const recorded = namesAt(rule, "action", "eventInputs").flatMap((name) => {
    const field = textAt(rule, "action", "eventInputs", name);
    const { value } = readTyped({ name, kind: "any" }, textAt(settled, field));
    return isChain(rule) && field.startsWith(RECORDED) && value !== undefined
      ? [[name, value]]
      : [];
  });

  function verdict() {
    if (!data || error) return <Problem error={error} />;
    if (data.matches === null) return <p class="ja-muted">Correct the draft to see.</p>;
    if (!data.matches) return <Notice tone="info">This event does not match.</Notice>;
    if (lacking.length) {
      return <Notice tone="warning">It matches, but a run needs {lacking.join(", ")} too.</Notice>;
    }
    return (
      <>
        <Notice tone="good">This event matches.</Notice>
        <Values
          title="Inputs of its run"
          values={{ ...data.resolvedInputs, ...Object.fromEntries(recorded) }}
        />
      </>
    );
  }

  return (
    <section class="ja-stack" aria-label="Sample event">
      <h3>Try a sample event</h3>
      <p class="ja-help">
        {names.length
          ? "This shows what an event would do. Nothing runs."
          : "Every such event matches, and none of it is read."}
      </p>
      <div class="ja-fields">
        {names.map((name) => (
          <Field key={name} wide={names.length === 1} label={<code>{name}</code>}>
            {(wiring) => (
              <Input
                {...wiring}
                value={textAt(typed, name)}
                onChange={(text) => setTyped({ ...typed, [name]: text })}
              />
            )}
          </Field>
        ))}
      </div>
      {verdict()}
    </section>
  );
}
