/** The anywidget module: binds a component's props to the traits of its Python widget. */
import type { AnyModel, RenderProps } from "@anywidget/types";
import { render } from "preact";
import { useCallback, useLayoutEffect, useState } from "preact/hooks";
import { Connection } from "./api/connection";
import { type Host, useRemembered } from "./api/hooks";
import { type KernelState, kernelTransport } from "./api/kernel";
import { memoryOver } from "./api/memory";
import { askForDocuments, askToOpen } from "./api/opening";
import { Dashboard } from "./dashboard/Dashboard";
import { Health } from "./dashboard/Health";
import type { HistoryPlace, Route } from "./dashboard/route";
import { Editor } from "./editor/Editor";
import { Occurrences } from "./occurrences/Occurrences";
import { State } from "./state/State";
import { Root } from "./ui/Root";
import { ThroughKernel } from "./ui/ThroughKernel";
import { Upcoming, type View } from "./upcoming/Upcoming";

interface Props {
  model: AnyModel;
}

function useTrait<T = string>(model: AnyModel, name: string): [T, (value: T) => void] {
  const [value, setValue] = useState<T>(model.get(name));
  useLayoutEffect(() => {
    const follow = () => setValue(model.get(name));
    model.on(`change:${name}`, follow);
    return () => model.off(`change:${name}`, follow);
  }, [model, name]);
  const set = useCallback(
    (next: T) => {
      model.set(name, next);
      model.save_changes();
    },
    [model, name],
  );
  return [value, set];
}

function NoKey() {
  return <p class="ja-empty ja-muted">No automation is chosen.</p>;
}

function DashboardWidget({ model }: Props) {
  const [key, setKey] = useTrait(model, "key");
  const [search, setSearch] = useTrait(model, "search");
  const [chosen, setChosen] = useRemembered<Route>("route", { view: "list" });
  const keyOf = (route: Route) => ("key" in route ? route.key : "");
  const implied: Route = key ? { view: "occurrences", key } : { view: "list" };
  return (
    <Dashboard
      route={keyOf(chosen) === key ? chosen : implied}
      search={search}
      onSearch={setSearch}
      onRoute={(route) => {
        setChosen(route);
        setKey(keyOf(route));
      }}
    />
  );
}

function EditorWidget({ model }: Props) {
  const [key, setKey] = useTrait(model, "key");
  const [path] = useTrait(model, "_path");
  const [declaration, setDeclaration] = useTrait(model, "declaration");
  const [, setValid] = useTrait<boolean>(model, "valid");
  const [, setRevision] = useTrait(model, "revision_id");
  return (
    <Editor
      automationKey={key}
      path={path}
      declaration={declaration}
      onChange={setDeclaration}
      onValidity={setValid}
      onApplied={(applied) => {
        setKey(applied.key);
        setRevision(applied.revisionId);
      }}
    />
  );
}

function UpcomingWidget({ model }: Props) {
  const [key] = useTrait(model, "key");
  const [declaration] = useTrait(model, "declaration");
  const [count] = useTrait<number>(model, "count");
  const [view, setView] = useTrait<View>(model, "view");
  return (
    <Upcoming key={key} automationKey={key} onView={setView} {...{ declaration, count, view }} />
  );
}

function OccurrencesWidget({ model }: Props) {
  const [key] = useTrait(model, "key");
  const [status, onStatus] = useTrait<NonNullable<HistoryPlace["status"]>>(model, "status");
  const [selected, onSelect] = useTrait(model, "occurrence_id");
  const listing = `${key} ${status}`;
  const [walk, setWalk] = useRemembered("history pages", { listing, cursors: [] as string[] });
  if (!key) return <NoKey />;
  const cursors = walk.listing === listing ? walk.cursors : [];
  const place: HistoryPlace = { occurrenceId: selected, status, cursors };
  function onPlace(next: HistoryPlace) {
    setWalk({ listing: `${key} ${next.status ?? ""}`, cursors: next.cursors ?? [] });
    onStatus(next.status ?? "");
    onSelect(next.occurrenceId ?? "");
  }
  return <Occurrences key={key} automationKey={key} {...{ place, onPlace }} />;
}

function StateWidget({ model }: Props) {
  const [key] = useTrait(model, "key");
  const [, setShown] = useTrait(model, "_shown");
  return key ? <State key={key} automationKey={key} onShown={setShown} /> : <NoKey />;
}

const WIDGETS = {
  Dashboard: DashboardWidget,
  Editor: EditorWidget,
  Upcoming: UpcomingWidget,
  Occurrences: OccurrencesWidget,
  State: StateWidget,
};

export default {
  render({ model, el }: RenderProps) {
    const Widget = WIDGETS[model.get("_component") as keyof typeof WIDGETS];
    let isMounted = true;
    const transport = kernelTransport(model, (state) => isMounted && draw(state));
    const host: Host = {
      connection: new Connection(async (...call) => {
        const reply = await transport(...call);
        el.classList.add("ja-live"); // This hides the table that stands in for us without a kernel.
        return reply;
      }),
      open: (path, cell) => model.get("_is_local") && askToOpen(path, cell),
      documents: model.get("_is_local") ? askForDocuments() : undefined,
      isShown: () => el.offsetParent !== null,
      memory: memoryOver(
        () => model.get("_place"),
        (text) => {
          model.set("_place", text);
          model.save_changes();
        },
      ),
    };

    function draw(state: KernelState) {
      render(
        <Root host={host}>
          <ThroughKernel state={state}>
            {Widget !== DashboardWidget && <Health showsOtherWorkspaces={false} />}
            <Widget model={model} />
          </ThroughKernel>
        </Root>,
        el,
      );
    }

    el.classList.add("ja-widget");
    // Or its notebook takes our keys as commands. The mark alone lets through those, such as X to
    // cut the cell, that are bound to whatever has the focus.
    el.dataset.lmSuppressShortcuts = "true";
    el.addEventListener("keydown", (event) => event.stopPropagation());
    draw("answering");
    return () => {
      isMounted = false;
      render(null, el);
    };
  },
};
