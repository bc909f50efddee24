/** Follows the run that a working copy belongs to. */
import type { Connection } from "../api/connection";
import { CALM_MS, LIVE_MS, SLOW_MS, usePolled } from "../api/hooks";
import type { Held, Item } from "../api/operations";
import { type Detailed, detailed, type Executed } from "../occurrences/Execution";
import { isUnfinished } from "../ui/status";
import type { HoldIds } from "./debug";

export interface Run {
  occurrence: Detailed;
  /** The occurrence itself, or the step or item whose kernel this is. */
  part: Executed;
  held: Held | null;
}

async function findItem(connection: Connection, ids: HoldIds, step: string) {
  const { key, occurrenceId } = ids;
  let cursor: string | null = null;
  do {
    const page: { items: Item[]; nextCursor: string | null } = await connection.call("list_items", {
      ...{ key, occurrenceId, step, cursor },
      limit: 100,
    });
    const found = page.items.find(({ index }) => index === ids.item);
    if (found) return found;
    cursor = page.nextCursor;
  } while (cursor);
}

async function read(connection: Connection, ids: HoldIds): Promise<Run> {
  const { key, occurrenceId } = ids;
  const [found] = (await connection.call("occurrences", { key, occurrenceId })).occurrences;
  if (!found?.detail) throw new Error("Its run is no longer in the history.");
  const occurrence = detailed(found, found.detail);
  const step = occurrence.steps.find(({ id }) => id === ids.step);
  const item = step?.itemCounts ? await findItem(connection, ids, step.id) : undefined;
  const part = item ?? step ?? occurrence;
  // An item still has `held` while it waits to continue, and its step does not.
  return { occurrence, part, held: (step ?? occurrence).held && part.held };
}

function pace({ occurrence, held }: Run): number {
  if (isUnfinished(occurrence)) return LIVE_MS / 2;
  if (held) return 2 * LIVE_MS;
  return occurrence.status === "succeeded" ? SLOW_MS : CALM_MS;
}

export function useRun(ids: HoldIds): { run?: Run; error?: unknown } {
  const { data, error } = usePolled(JSON.stringify(ids), (server) => read(server, ids), pace);
  return { run: data, error };
}
