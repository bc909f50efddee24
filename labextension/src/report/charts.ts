/** The script of a page with charts, and of any that Chromium prints or photographs. */
import { drawCharts } from "./draw";
import { splitColumns } from "./tables";

const PAGE_HEIGHT = 940;
const SMALLEST_TABLE = 0.75;

const drawn = new Promise((resolve) => {
  document.addEventListener("DOMContentLoaded", resolve);
}).then(drawCharts);

async function prepareForPaper(): Promise<string[]> {
  const faults = await drawn;
  await Promise.allSettled([document.fonts.ready, ...[...document.images].map((i) => i.decode())]);
  return faults;
}

function fitTables() {
  const all = () => document.querySelectorAll<HTMLTableElement>("table:not(table table)");
  for (const table of all()) splitColumns(table, document.body.clientWidth / SMALLEST_TABLE);
  for (const table of all()) {
    shrink(table, document.body.clientWidth / table.scrollWidth);
    if (table.getBoundingClientRect().height < PAGE_HEIGHT / 3) table.style.breakInside = "avoid";
  }
}

/** Gives the height of the whole. */
function fitCharts(): number {
  for (const element of document.querySelectorAll<HTMLElement>(".ja-chart, math[display=block]")) {
    const { scrollWidth, scrollHeight } = element;
    shrink(element, Math.min(document.body.clientWidth / scrollWidth, PAGE_HEIGHT / scrollHeight));
  }
  return document.documentElement.scrollHeight;
}

function shrink(element: HTMLElement, factor: number) {
  if (factor < 1) element.style.zoom = String(factor * 0.98);
}

function placesOfPictures() {
  return [...document.querySelectorAll("[data-picture]")].map((element) => {
    const content = document.createRange();
    content.selectNodeContents(element);
    const drawing = element.querySelector(".vega-embed svg");
    const shown = drawing ?? (element.matches("math[display=block]") ? content : element);
    const { x, y, width, height } = shown.getBoundingClientRect();
    const margin = element.matches("math") ? 1 : 0; // Slanted letters reach over their box.
    return {
      x: Math.max(0, Math.floor(x) - margin),
      y: Math.floor(y) - margin,
      width: width && Math.ceil(width) + 2 * margin,
      height: height && Math.ceil(height) + 2 * margin,
    };
  });
}

Object.assign(window, { prepareForPaper, fitTables, fitCharts, placesOfPictures });
