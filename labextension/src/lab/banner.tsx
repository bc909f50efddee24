import type { NotebookPanel } from "@jupyterlab/notebook";
import { Widget } from "@lumino/widgets";
import { type ComponentChildren, render } from "preact";
import type { Host } from "../api/hooks";
import { memoryOver } from "../api/memory";
import { Root } from "../ui/Root";

/** What the panel and all banners share. */
export type LabHost = Omit<Host, "isShown" | "memory">;

/** Shows a part of our interface above a notebook. */
export function addBanner(panel: NotebookPanel, host: LabHost, content: ComponentChildren): Widget {
  const banner = new Widget();
  const inner = banner.node.appendChild(document.createElement("div"));
  // Lumino gives a header the least height that it allows, so that must follow its text.
  const observer = new ResizeObserver(() => {
    banner.node.style.minHeight = `${inner.offsetHeight}px`;
    panel.contentHeader.fit();
  });
  observer.observe(inner);
  banner.addClass("ja-record");
  banner.disposed.connect(() => {
    observer.disconnect();
    render(null, inner);
  });
  panel.contentHeader.addWidget(banner);
  // Or Firefox stops Shift+Tab there on its way to the banner, and JupyterLab sends it back.
  panel.content.outerNode.tabIndex = -1;

  const memory = memoryOver(
    () => null,
    () => {},
  );
  render(<Root host={{ ...host, memory, isShown: () => panel.isVisible }}>{content}</Root>, inner);
  return banner;
}
