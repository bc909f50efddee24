import { PageConfig } from "@jupyterlab/coreutils";
import { LabIcon } from "@jupyterlab/ui-components";
import { Widget } from "@lumino/widgets";
import { render } from "preact";
import type { Host } from "../api/hooks";
import { memoryOver } from "../api/memory";
import { Dashboard } from "../dashboard/Dashboard";
import type { Route } from "../dashboard/route";
import { PATHS } from "../ui/Icon";
import { Root } from "../ui/Root";
import type { LabHost } from "./banner";

export const scheduleIcon = new LabIcon({
  name: "jupyter-automation:schedule",
  svgstr: `<svg xmlns="http://www.w3.org/2000/svg" width="16" viewBox="0 0 16 16">
    <path class="jp-icon3" d="${PATHS.clock}" style="fill: none" stroke="#616161"
      stroke-width="1.5" stroke-linecap="round" stroke-linejoin="round"/></svg>`,
});

/** The dashboard as a part of the application, with no kernel. */
export class Panel extends Widget {
  private readonly host: Host;
  private route: Route;
  private search: string;

  constructor(host: LabHost) {
    super();
    // The servers of a hub share one origin, and so one storage.
    const name = `jupyter-automation:place:${PageConfig.getBaseUrl()}`;
    const memory = memoryOver(
      () => sessionStorage.getItem(name),
      (text) => sessionStorage.setItem(name, text),
    );
    this.host = { ...host, memory, isShown: () => this.isVisible };
    this.route = memory.get("route") ?? { view: "list" };
    this.search = memory.get("search") ?? "";
    this.id = "jupyter-automation-panel";
    this.title.label = "Automations";
    this.title.caption = "Automations";
    this.title.icon = scheduleIcon;
    this.title.closable = true;
    this.node.tabIndex = -1;
    this.addClass("ja-panel");
  }

  go(route: Route, search = this.search): void {
    this.route = route;
    this.search = search;
    this.host.memory.set("route", route);
    this.host.memory.set("search", search);
    render(
      <Root host={this.host}>
        <Dashboard
          route={route}
          search={search}
          onRoute={(next) => this.go(next)}
          onSearch={(next) => this.go(this.route, next)}
        />
      </Root>,
      this.node,
    );
  }

  protected onActivateRequest(): void {
    if (!this.node.contains(document.activeElement)) this.node.focus();
  }

  protected onAfterAttach(): void {
    this.go(this.route);
  }

  protected onBeforeDetach(): void {
    render(null, this.node);
  }
}
