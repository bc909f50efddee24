/** Typing that gives no value, such as 30 February. The server never sees it, so we must refuse it. */
import { createContext } from "preact";
import { useCallback, useState } from "preact/hooks";

export interface Faults {
  /** What is wrong, by the id of its control. */
  byId: Record<string, string>;
  report(id: string, fault?: string): void;
}

export const FaultsContext = createContext<Faults>({ byId: {}, report() {} });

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
