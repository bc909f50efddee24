import type { Comparison } from "../api/operations";
import { UnifiedDiff } from "../ui/Diff";
import { Part } from "../ui/parts";

const TITLES = {
  target: "What ran",
  inputs: "Inputs",
  cells: "Code cells",
  modules: "Workspace modules",
  packages: "Packages",
  outputs: "Recorded outputs",
};

export function Changes(props: {
  changes: { summary: string; diff: string | null }[];
  /** What is the same, and what is unknown. */
  notes?: string[];
}) {
  return (
    <>
      {props.changes.map(({ summary, diff }, index) => (
        <div key={index}>
          <p>{summary}</p>
          {diff && <UnifiedDiff text={diff} />}
        </div>
      ))}
      {props.notes?.map((note) => (
        <p key={note} class="ja-muted">
          {note}
        </p>
      ))}
    </>
  );
}

export function Differences({ found }: { found: Comparison }) {
  return (
    <section class="ja-stack" aria-label="Differences">
      <Part title="Commit">{found.commit && <Changes changes={[found.commit]} />}</Part>
      {(Object.keys(TITLES) as (keyof typeof TITLES)[]).map((aspect) => {
        const changes = found[aspect];
        return (
          <Part key={aspect} title={TITLES[aspect]}>
            {changes?.length ? <Changes changes={changes} /> : null}
          </Part>
        );
      })}
      {found.notes.length > 0 && (
        <div>
          <Changes changes={[]} notes={found.notes} />
        </div>
      )}
    </section>
  );
}
