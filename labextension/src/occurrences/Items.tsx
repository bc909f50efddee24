import { useRef, useState } from "preact/hooks";
import type { Params } from "../api/connection";
import { CALM_MS, LIVE_MS, useQuery } from "../api/hooks";
import type { Step } from "../api/operations";
import { pagesOf, useLeaveEmptyPage } from "../api/pages";
import { Loading, Pager, Problem, Switcher } from "../ui/controls";
import { duration } from "../ui/format";
import { isFailure, isUnfinished, lookOf, RunStatus } from "../ui/status";
import { durationOf } from "./Charts";
import { StepDetail } from "./StepDetail";
import { statusesIn, totalOf } from "./stepWords";

const PAGE_SIZE = 20;

type Filter = Step["status"] | "all";

/** A step's items. Until someone chooses otherwise, those that failed are the ones in sight. */
export function Items(props: {
  step: Step;
  counts: Record<string, number>;
  ids: Params<"list_items">;
  manifest?: string | null;
}) {
  const { step, counts, ids } = props;
  const statuses = statusesIn(counts);
  const [place, go] = useState<{ filter?: Filter; cursors: string[]; index?: number }>({
    cursors: [],
  });
  const wanted = place.filter ?? statuses.find((status) => isFailure({ status })) ?? "all";
  const filter = wanted === "all" || counts[wanted] ? wanted : "all";
  const cursors = filter === wanted ? place.cursors : [];
  const pages = pagesOf(cursors, (next) => go({ filter, cursors: next }));
  const isLive = useRef(false);
  isLive.current = isUnfinished(step);
  const status = filter === "all" ? null : filter;
  const query = useQuery(
    "list_items",
    { ...ids, status, cursor: pages.cursor, limit: PAGE_SIZE },
    () => (isLive.current ? LIVE_MS : CALM_MS),
  );
  const items = query.data?.items;
  useLeaveEmptyPage(pages, query, items);

  if (!statuses.length) return null;
  if (!items) return <Loading error={query.error} />;
  const shown =
    items.find(({ index }) => index === place.index) ??
    items.find(isFailure) ??
    items.find((item) => item.status === "running") ??
    items[0];
  const choices = Object.fromEntries([
    ["all", `All ${totalOf(counts).toLocaleString()}`],
    ...statuses.map((each) => [each, `${lookOf(each)[0]} ${counts[each]?.toLocaleString()}`]),
  ]);
  const total = status ? totalOf(counts, [status]) : totalOf(counts);
  return (
    <section class="ja-stack ja-items" aria-label="Items">
      <Switcher<Filter>
        label="Status of items"
        kind="segments"
        choices={choices}
        value={filter}
        onChange={(next) => go({ filter: next, cursors: [] })}
      />
      <Problem error={query.error} />
      <ul key={`${filter} ${pages.index}`} class="ja-occurrences" aria-busy={!query.isCurrent}>
        {items.map((item) => {
          const took = durationOf(item);
          return (
            <li key={item.index}>
              <button
                type="button"
                aria-pressed={item === shown}
                onClick={() => go({ filter, cursors, index: item.index })}
              >
                <RunStatus run={item} />
                <span class="ja-item-name">{item.name}</span>
                <span class="ja-muted">{took !== null && duration(took)}</span>
              </button>
            </li>
          );
        })}
      </ul>
      <Pager pages={pages} next={query.isCurrent ? query.data?.nextCursor : undefined}>
        Page {pages.index + 1} of {Math.max(Math.ceil(total / PAGE_SIZE), pages.index + 1)}
      </Pager>
      {shown && (
        <StepDetail
          key={shown.index}
          step={shown}
          ids={{ ...ids, item: shown.index }}
          manifest={props.manifest}
        />
      )}
    </section>
  );
}
