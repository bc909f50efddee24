import { useEffect } from "preact/hooks";
import { hasCode } from "./connection";
import { type Query, useRemembered } from "./hooks";

export interface Pages {
  index: number;
  cursor?: string;
  back(): void;
  forward(cursor: string): void;
}

/** `cursors` are those of the pages walked so far. */
export function pagesOf(cursors: string[], onChange: (cursors: string[]) => void): Pages {
  return {
    index: cursors.length,
    cursor: cursors.at(-1),
    back: () => onChange(cursors.slice(0, -1)),
    forward: (cursor) => onChange([...cursors, cursor]),
  };
}

/** Pages that are remembered under `name`. Another `filter` starts again at the first. */
export function useRememberedPages(name: string, filter = ""): Pages {
  const [walk, setWalk] = useRemembered(`${name} pages`, { filter, cursors: [] as string[] });
  return pagesOf(walk.filter === filter ? walk.cursors : [], (cursors) =>
    setWalk({ filter, cursors }),
  );
}

/** Steps back from a page that has lost its last row, or whose cursor is no longer good. */
export function useLeaveEmptyPage(pages: Pages, query: Query<unknown>, rows?: unknown[]): void {
  const isGone = query.error ? hasCode(query.error, "invalid_request") : rows?.length === 0;
  const mustLeave = query.isCurrent && isGone && pages.index > 0;
  useEffect(() => {
    if (mustLeave) pages.back();
  }, [mustLeave, pages.index]);
}
