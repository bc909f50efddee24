import { useLayoutEffect, useRef } from "preact/hooks";
import { useRemembered } from "../api/hooks";
import { Channels } from "../channels/Channels";
import { Editor } from "../editor/Editor";
import { Library } from "../library/Library";
import { Button, Switcher } from "../ui/controls";
import { Upcoming } from "../upcoming/Upcoming";
import { AutomationPage } from "./AutomationPage";
import { Health } from "./Health";
import { List } from "./List";
import { HOME_TABS, LISTS, type Route } from "./route";
import { WorkflowPage } from "./WorkflowPage";

interface Props {
  route: Route;
  search: string;
  onRoute(route: Route): void;
  onSearch(search: string): void;
}

export function Dashboard({ route, search, onSearch, ...props }: Props) {
  const top = useRef<HTMLDivElement>(null);
  const hasMoved = useRef(false);
  const isHome = route.view in HOME_TABS;
  // An automation that was opened from a list leads back to that one.
  const [origin, setOrigin] = useRemembered("origin", {
    key: "",
    view: "list" as keyof typeof LISTS,
  });
  const back = "key" in route && route.key === origin.key ? origin.view : "list";

  function onRoute(next: Route) {
    if ("key" in next && route.view in LISTS) {
      setOrigin({ key: next.key, view: route.view as keyof typeof LISTS });
    }
    hasMoved.current = true;
    props.onRoute(next);
  }

  // A move often takes away the control that had the focus. The keyboard goes on from the top.
  useLayoutEffect(() => {
    if (hasMoved.current && !top.current?.contains(document.activeElement)) top.current?.focus();
    hasMoved.current = false;
  });

  return (
    <div ref={top} class="ja-stack" tabIndex={-1}>
      {isHome ? (
        <div key="home" class="ja-row ja-home">
          <Switcher
            label="Dashboard"
            kind="tabs"
            choices={HOME_TABS}
            value={route.view as keyof typeof HOME_TABS}
            onChange={(view) => onRoute({ view })}
          />
          <Button icon="plus" kind="primary" onClick={() => onRoute({ view: "new" })}>
            <span>New</span>
          </Button>
        </div>
      ) : (
        <div key="away" class="ja-back">
          <Button icon="left" kind="quiet" onClick={() => onRoute({ view: back })}>
            {LISTS[back]}
          </Button>
        </div>
      )}
      <Health showsOtherWorkspaces={isHome} />
      {route.view === "list" && <List search={search} onSearch={onSearch} onRoute={onRoute} />}
      {route.view === "removed" && (
        <>
          <h2>Removed automations</h2>
          <List isRemoved search={search} onSearch={onSearch} onRoute={onRoute} />
        </>
      )}
      {route.view === "agenda" && (
        <Upcoming onOpen={(key) => onRoute({ view: "occurrences", key })} />
      )}
      {route.view === "library" && <Library />}
      {route.view === "channels" && <Channels />}
      {route.view === "new" && (
        <>
          <h2>New automation</h2>
          <Editor
            key={route.path}
            path={route.path}
            onApplied={({ key }) => onRoute({ view: "occurrences", key })}
          />
        </>
      )}
      {route.view === "workflow" && (
        <WorkflowPage subject={route.subject} onRoute={onRoute} onSearch={onSearch} />
      )}
      {"key" in route && <AutomationPage key={route.key} route={route} onRoute={onRoute} />}
    </div>
  );
}
