import type { JsonObject } from "../api/json";
import { drawable } from "../workflow/steps";
import { Graph } from "./Graph";

/** A workflow's steps, to look at. */
export function Outline({ steps }: { steps: JsonObject[] }) {
  if (!steps.length) return null;
  return (
    <Graph nodes={drawable(steps)}>
      {({ id, does }) => (
        <div class="ja-step">
          <strong>{id}</strong>
          <span class="ja-help">{does}</span>
        </div>
      )}
    </Graph>
  );
}
