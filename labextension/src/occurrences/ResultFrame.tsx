/** A run's output is anyone's HTML. Its frame has no origin and no network, and runs only our scripts. */
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { ulid } from "ulid";
import type { Params } from "../api/connection";
import { useHost } from "../api/hooks";
import type { Renderer, Result, ResultPart } from "../api/operations";
import { Notice, Problem } from "../ui/controls";
import { notOpenedText } from "../ui/parts";
import { useRenderers } from "./useRenderers";

const MAX_HEIGHT = 640;
const MAX_LIVE_HEIGHT = 320; // Its newest line is at the bottom, and should be in sight.
const STYLE = `
  body { margin: 0; padding: 4px 12px; display: flow-root; font: 13px/1.5 system-ui, sans-serif }
  h1 { font-size: 1.5em } h2 { font-size: 1.25em } h1, h2 { font-weight: 500 }
  h3 { font-size: 1em } h3 + * { margin-top: -0.6em }
  a { color: inherit }
  img { display: block; max-width: 100%; margin: 8px 0; background: white }
  p img, td img { display: inline; margin: 0 }
  figure { margin: 8px 0; overflow-x: auto }
  pre { white-space: pre-wrap; overflow-wrap: anywhere }
  table { border: 0; border-collapse: collapse; font-size: 12px; margin: 8px 0 }
  th, td { border: 0; padding: 4px 8px; text-align: right }
  thead { border-bottom: 1px solid #8888 } tbody tr:nth-child(odd) { background: #8882 }`;
// All that the frame's policy lets run.
const REPORT_HEIGHT = `addEventListener("DOMContentLoaded", () => new ResizeObserver(
  () => parent.postMessage(document.body.offsetHeight, "*")).observe(document.body))`;
const TAKE_COLOUR = `addEventListener("message", ({ data }) => document.body.style.color = data)`;
const SHOW_END = `addEventListener("resize", () => scrollTo(0, document.body.offsetHeight))`;
// Later output, and links that are followed, go through a port, which no other page inherits if a link replaces this one.
const TAKE_OUTPUT = `addEventListener("DOMContentLoaded", () => {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = ({ data }) => {
    const wasAtEnd = scrollY + innerHeight >= document.body.offsetHeight - 20;
    document.body.innerHTML = data;
    if (wasAtEnd) scrollTo(0, document.body.offsetHeight);
  };
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (!link) return;
    event.preventDefault();
    const href = link.getAttribute("href");
    const name = decodeURIComponent(href.slice(1));
    if (link.dataset.path || href[0] !== "#") port1.postMessage({ href, path: link.dataset.path });
    else [...document.querySelectorAll("[id], h1, h2, h3, h4, h5, h6")].find(
      (each) => (each.id || each.textContent.trim().replaceAll(" ", "-")) === name
    )?.scrollIntoView();
  });
  parent.postMessage(document.querySelector("script").nonce, "*", [port2]);
})`;

/** A template is inert. It closes what was left open, and we drop what could leave the page. */
function contained(html: string): string {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  for (const element of template.content.querySelectorAll("meta, base, link, iframe")) {
    element.remove();
  }
  for (const link of template.content.querySelectorAll("a[data-path]")) {
    link.setAttribute("href", "#"); // Or it could not be reached by keyboard.
  }
  return `<div>${template.innerHTML}</div>`;
}

function markup({ kind, content }: ResultPart): string {
  if (kind === "html") return contained(content);
  const element =
    kind === "image"
      ? Object.assign(document.createElement("img"), {
          src: content,
          alt: "An image in the output",
        })
      : Object.assign(document.createElement("pre"), { textContent: content });
  return element.outerHTML;
}

function page(
  body: string,
  nonce: string,
  renderers: Record<string, Renderer>,
  showsEnd = false,
): string {
  const own = [REPORT_HEIGHT, TAKE_COLOUR, TAKE_OUTPUT, showsEnd ? SHOW_END : ""].join(";");
  const scripts = [own, ...Object.values(renderers).map(({ script }) => script)].map(
    (script) => `<script nonce="${nonce}">${script}</script>`,
  );
  const styles = [STYLE, ...Object.values(renderers).map(({ style }) => style)];
  // Plotly's WebGL needs eval. Bokeh would use it to run the notebook's own code.
  const mayEval = renderers.plotly && !renderers.bokeh ? " 'unsafe-eval'" : "";
  const policy = `default-src 'none'; img-src data: blob:; font-src data:; style-src 'unsafe-inline'; script-src 'nonce-${nonce}'${mayEval}`;
  return `<!doctype html><html lang="en"><head><title>Result</title>
    <meta http-equiv="Content-Security-Policy" content="${policy}"><base target="_blank">
    <style>${styles.join("")}</style>${scripts.join("")}
    </head><body>${body}`;
}

interface Props {
  result: Result;
  /** Whose result it is. */
  ids: Params<"get_source">;
  showsEnd?: boolean;
  isLive?: boolean;
}

export function ResultFrame(props: Props) {
  const { renderers, error } = useRenderers(props.isLive ? [] : props.result.renderers, props.ids);
  if (!renderers) return <p class="ja-muted">Loading its charts…</p>;
  return (
    <>
      <Problem error={error} />
      <Frame {...props} renderers={renderers} />
    </>
  );
}

function Frame(props: Props & { renderers: Record<string, Renderer> }) {
  const { result, isLive, showsEnd = isLive } = props;
  const host = useHost();
  const frame = useRef<HTMLIFrameElement>(null);
  const [height, setHeight] = useState(80);
  const [port, setPort] = useState<MessagePort | undefined>(undefined);
  const [unopened, setUnopened] = useState("");
  const [nonce] = useState(() => ulid());
  const body = useMemo(() => result.parts.map(markup).join(""), [result]);
  // Loading the frame afresh would make it flicker, and lose the reader's place.
  const [source] = useState(() => page(body, nonce, props.renderers, showsEnd));

  function follow({ data: { href, path } }: MessageEvent<{ href: string; path?: string }>) {
    if (path) setUnopened(host.open(path) ? "" : path);
    else if (/^(https?:|mailto:)/i.test(href)) window.open(href, "_blank", "noopener,noreferrer");
  }

  useEffect(() => {
    if (isLive) port?.postMessage(body);
  }, [isLive, port, body]);

  function sendColour() {
    const colour = frame.current && getComputedStyle(frame.current).color;
    frame.current?.contentWindow?.postMessage(colour, "*");
  }

  // JupyterLab names its theme on the body.
  useEffect(() => {
    const theme = new MutationObserver(sendColour);
    theme.observe(document.body, { attributes: true });
    return () => theme.disconnect();
  }, []);

  // Before the frame can speak.
  useLayoutEffect(() => {
    function hear({ source: sender, data, ports }: MessageEvent) {
      if (sender !== frame.current?.contentWindow) return;
      if (data === nonce && ports[0]) setPort(Object.assign(ports[0], { onmessage: follow }));
      else if (Number.isFinite(data) && data > 0) setHeight(data + 2); // Not while it is hidden.
    }
    window.addEventListener("message", hear);
    return () => window.removeEventListener("message", hear);
  }, []);

  return (
    <div class="ja-result">
      <iframe
        ref={frame}
        title="Result"
        sandbox="allow-scripts"
        srcdoc={source}
        style={{ height: `${Math.min(height, isLive ? MAX_LIVE_HEIGHT : MAX_HEIGHT)}px` }}
        onLoad={sendColour}
      />
      {unopened && <Notice tone="info">{notOpenedText(unopened)}</Notice>}
      {result.truncated && (
        <Notice tone="info">
          {isLive
            ? "Only the newest output is shown while it runs."
            : "Some output is too large to show here. Open the notebook for it."}
        </Notice>
      )}
    </div>
  );
}
