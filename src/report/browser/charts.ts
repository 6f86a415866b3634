import type { Chart } from "../document/document.js";
import { element } from "./dom.js";
import { plotLines } from "./plot-lines.js";
import { plotOutcomes } from "./plot-outcomes.js";

const SAVED_WIDTH = 720;

const plot = (chart: Chart, width: number) =>
  chart.type === "lines" ? plotLines(chart, width) : plotOutcomes(chart, width);

function save(chart: Chart): void {
  const svg = new XMLSerializer().serializeToString(plot(chart, SAVED_WIDTH));
  const href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  element("a", { href, download: `${chart.title.toLowerCase().replace(/\W+/g, "-")}.svg` }).click();
}

/** Draws every figure, and draws it again whenever its width changes. */
export function drawCharts(): void {
  for (const figure of document.querySelectorAll<HTMLElement>("figure[data-chart]")) {
    const chart = JSON.parse(figure.dataset.chart ?? "") as Chart;
    const canvas = figure.appendChild(element("div"));
    figure.firstElementChild?.append(element("button", { type: "button", onclick: () => save(chart) }, "Save as SVG"));
    let drawnWidth = 0;
    const draw = () => {
      if (canvas.clientWidth === 0 || canvas.clientWidth === drawnWidth) return;
      drawnWidth = canvas.clientWidth;
      canvas.replaceChildren(plot(chart, drawnWidth));
    };
    draw();
    addEventListener("resize", draw);
    addEventListener("overview", draw);
  }
}
