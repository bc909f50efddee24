/** Typing that gives no value, such as 30 February. The server never sees it, so we must refuse it. */
import { createContext } from "preact";
import { useCallback, useState } from "preact/hooks";
import { isSame } from "../api/json";
import type { Diagnostic } from "../api/operations";
import { readYaml, valueAt } from "./document";

export interface Faults {
  /** What is wrong, by the id of its control. */
  byId: Record<string, string>;
  report(id: string, fault?: string): void;
}

export const FaultsContext = createContext<Faults>({ byId: {}, report() {} });

/** Until the next answer comes, nothing is said of a field that has changed since the last. */
export function stillTrue(found: Diagnostic[] = [], checked: string, text: string): Diagnostic[] {
  if (!found.length || checked === text) return found;
  const [before, now] = [checked, text].map(readYaml);
  return found.filter(({ path }) =>
    isSame(valueAt(before, path.split(".")), valueAt(now, path.split("."))),
  );
}

export function useFaults() {
  const [byId, setById] = useState<Record<string, string>>({});
  const report = useCallback((id: string, fault?: string) => {
    setById(({ [id]: _, ...others }) => (fault ? { ...others, [id]: fault } : others));
  }, []);
  const ids = Object.keys(byId);

  /** Whether there are none. Otherwise it goes to the first. */
  function check(): boolean {
    if (ids[0]) document.getElementById(ids[0])?.focus();
    return !ids.length;
  }

  return { byId, report, count: ids.length, check };
}
