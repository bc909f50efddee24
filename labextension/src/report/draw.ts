/** Draws the charts that the server has marked in a page. Their libraries come with the page. */

// biome-ignore lint/suspicious/noExplicitAny: A chart is whatever JSON its library takes.
type Untyped = any;
declare const Plotly: Untyped;
declare const vegaEmbed: Untyped;
declare const Bokeh: Untyped;
declare const mermaid: Untyped;

const PATIENCE_MS = 30_000;
let diagrams = 0;

const RENDERERS: Record<string, (place: HTMLElement, chart: Untyped) => Promise<unknown>> = {
  async plotly(place, figure) {
    // On paper it must not follow the window, which changes as the pages are laid out.
    const responsive = !matchMedia("print").matches;
    const config = { responsive, displaylogo: false, ...figure.config };
    place.style.height = `${figure.layout?.height ?? 420}px`;
    const lacksWebGl = () => place.querySelector(".no-webgl");
    await Plotly.newPlot(place, { ...figure, config });
    if (!lacksWebGl()) return;
    for (const trace of figure.data) trace.type = trace.type?.replace(/gl$/, "");
    Plotly.purge(place);
    place.replaceChildren();
    await Plotly.newPlot(place, { ...figure, config });
    if (lacksWebGl()) throw new Error("it needs WebGL");
  },
  // With `ast`, a chart's expressions are interpreted, and never become code.
  vega: (place, spec) => vegaEmbed(place, spec, { actions: false, ast: true, renderer: "svg" }),
  async mermaid(place, text) {
    place.innerHTML = (await mermaid.render(`diagram-${++diagrams}`, text)).svg;
    place.style.background = "white";
  },
  async bokeh(place, doc) {
    await Bokeh.embed.embed_item({ doc, root_id: doc.roots[0].id }, place);
    const shown = Bokeh.documents.at(-1);
    if (!shown.is_idle) await new Promise((resolve) => shown.idle.connect(resolve));
  },
};

/** Gives a sentence for each chart that could not be drawn. */
export async function drawCharts(): Promise<string[]> {
  const faults: string[] = [];
  for (const figure of document.querySelectorAll<HTMLElement>(".ja-chart[data-chart]")) {
    const { renderer = "", chart = "" } = figure.dataset;
    const note = figure.firstElementChild ?? document.createElement("p");
    const place = document.createElement("div");
    delete figure.dataset.chart;
    figure.replaceChildren(place);
    try {
      await Promise.race([
        RENDERERS[renderer]?.(place, JSON.parse(chart)),
        new Promise((_, reject) => setTimeout(reject, PATIENCE_MS, "it took too long")),
      ]);
    } catch (error) {
      const cause = String(error instanceof Error ? error.message : error).slice(0, 200);
      const sentence = `${figure.ariaLabel}. It could not be drawn: ${cause}`;
      note.textContent = sentence;
      faults.push(sentence);
      figure.replaceChildren(note);
    }
  }
  return faults;
}
