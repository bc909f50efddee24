import { useEffect, useState } from "preact/hooks";
import { CALM_MS, useHost, useQuery } from "../api/hooks";
import { type Base, baseOf, isSameRevision, liveBase } from "./draft";

/** Watches the automation that a draft started from. `newer` is its revision, if that has moved on. */
export function useChangesElsewhere(base: Base | null) {
  const { connection } = useHost();
  const [found, setFound] = useState<{ since: Base; newer: Base }>();
  const { data } = useQuery("get", base && { key: base.key }, CALM_MS);

  useEffect(() => {
    if (!base || !data || isSameRevision(baseOf(data), base)) return setFound(undefined);
    let isWanted = true;
    // That answer may be older than `base`. One that is asked for now is not.
    liveBase(connection, base.key).then(
      (newer) => {
        const isNews = newer && !isSameRevision(newer, base);
        if (isWanted) setFound(isNews ? { since: base, newer } : undefined);
      },
      () => {}, // The next answer is another chance.
    );
    return () => {
      isWanted = false;
    };
  }, [base, data]);

  return {
    newer: found?.since === base ? found.newer : undefined,
    status: data?.effectiveStatus,
    blocked: data?.effectiveStatus === "dependency_blocked" ? data.statusMessage : null,
  };
}
