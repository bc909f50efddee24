import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { layOut, type Node, type Place, widthOf } from "./layout";

const STEP_HEIGHT = 46;
const ROW_HEIGHT = STEP_HEIGHT + 22;
const USUAL_WIDTH = 190;

export function Graph<T extends Node>(props: {
  nodes: T[];
  /** The step to scroll to, if the graph is larger than its frame. */
  inView?: string;
  children(node: T): ComponentChildren;
}) {
  const rows = layOut(props.nodes);
  const places = rows.flat();
  const byId = new Map(props.nodes.map((node) => [node.id, node]));
  const width = Math.max(...rows.map(widthOf));
  const height = (rows.length - 1) * ROW_HEIGHT + STEP_HEIGHT;
  const share = (steps: number) => `${(100 * steps) / width}%`;
  const size = inPixels({ height, maxWidth: width * USUAL_WIDTH });
  const frame = useRef<HTMLDivElement>(null);
  // At each new size, since a frame that is hidden has none.
  useLayoutEffect(() => {
    const box = frame.current;
    if (!box) return;
    const observer = new ResizeObserver(() => reveal(box));
    observer.observe(box);
    return () => observer.disconnect();
  }, [width, props.inView]);
  return (
    <div ref={frame} class="ja-graph ja-wide" tabIndex={0}>
      <div
        style={{ ...size, gridTemplateColumns: `repeat(${Math.ceil(width)}, 1fr)` }}
        data-labels={[...byId.keys()].join("\n")}
      >
        <svg
          viewBox={`${-width / 2} 0 ${width} ${height}`}
          preserveAspectRatio="none"
          aria-hidden="true"
        >
          <path d={places.flatMap((to) => to.above.map((from) => line(from, to))).join("")} />
        </svg>
        <ol aria-label="Steps">
          {places.map(({ id, isGap, x, row }) => {
            const node = byId.get(id);
            const box = { top: row * ROW_HEIGHT, height: STEP_HEIGHT };
            return isGap || !node ? null : (
              <li
                key={id}
                class={id === props.inView ? "ja-in-view" : undefined}
                title={node.needs.length ? `${id}, after ${node.needs.join(", ")}` : id}
                style={{ ...inPixels(box), left: share(x + (width - 1) / 2), width: share(1) }}
              >
                {props.children(node)}
              </li>
            );
          })}
        </ol>
      </div>
    </div>
  );
}

/** Not `scrollIntoView`, which would scroll the page too. */
function reveal(frame: HTMLElement): void {
  const step = frame.querySelector(".ja-in-view") ?? frame.querySelector("li");
  if (!step) return;
  const [outer, inner] = [frame.getBoundingClientRect(), step.getBoundingClientRect()];
  const offset = (start: "left" | "top", end: "right" | "bottom") =>
    inner[start] >= outer[start] && inner[end] <= outer[end]
      ? 0
      : (inner[start] + inner[end] - outer[start] - outer[end]) / 2;
  frame.scrollBy(offset("left", "right"), offset("top", "bottom"));
}

function inPixels(lengths: Record<string, number>): Record<string, string> {
  return Object.fromEntries(Object.entries(lengths).map(([name, px]) => [name, `${px}px`]));
}

function line(from: Place, to: Place): string {
  const [start, end] = [from.row * ROW_HEIGHT + STEP_HEIGHT, to.row * ROW_HEIGHT];
  const middle = (start + end) / 2;
  const curve = `M${from.x} ${start}C${from.x} ${middle} ${to.x} ${middle} ${to.x} ${end}`;
  return to.isGap ? `${curve}v${STEP_HEIGHT}` : curve;
}
