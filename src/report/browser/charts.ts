import * as Plot from "@observablehq/plot";
import type { Outcome } from "../../core/contract/outcome.js";
import type { Chart, LineChart, OutcomeChart } from "../document/document.js";
import { element, svgElement } from "./dom.js";

const STYLE = { fontSize: "13px", background: "transparent", fontFamily: "system-ui, sans-serif" };
const NARROW = 560;
const LEGEND_ROW = 22;

/** A generous guess at the pixels that the longest text takes. */
const roomFor = (texts: string[]) => 8.4 * Math.max(...texts.map(({ length }) => length));

/** Plot's own legends lie outside the SVG, and would be lost when it is saved. */
function legend(keys: { label: string; swatch: SVGElement }[], width: number) {
  let [x, y] = [0, 2];
  const items = keys.map(({ label, swatch }) => {
    const length = 44 + roomFor([label]);
    if (x > 0 && x + length - 16 > width) [x, y] = [0, y + LEGEND_ROW];
    const text = svgElement("text", { x: 28, y: 11, "text-anchor": "start" }, label);
    x += length;
    return svgElement("g", { transform: `translate(${x - length},${y})` }, swatch, text);
  });
  return { drawn: svgElement("g", {}, ...items), height: y + LEGEND_ROW };
}

/** From 0, at round and whole numbers. */
function wholeTicks(most: number, count: number): number[] {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(most / count)));
  const step = power * ([1, 2, 5].find((factor) => most / (factor * power) <= count) ?? 10);
  return Array.from({ length: Math.floor(most / step) + 1 }, (_, index) => index * step);
}

const COLOURS = ["#2f81c9", "#d9730d", "#2a9d8f", "#a463c9", "#8a8f98"];
const DASHES = ["none", "7 4", "2 3", "10 3 2 3"];

const strokeOf = (index: number) => ({
  stroke: COLOURS[index % COLOURS.length] ?? "",
  strokeDasharray: DASHES[index % DASHES.length] ?? "",
  strokeWidth: 2.5,
});

function ticksFor(values: number[], count: number) {
  const whole = values.every((value) => Number.isInteger(value) && value >= 0);
  return whole
    ? {
        ticks: wholeTicks(
          values.reduce((most, value) => Math.max(most, value), 1),
          count,
        ),
        tickFormat: "d",
      }
    : {};
}

function plotLines({ series, title, x, y, stepped }: LineChart, width: number) {
  const keys = series.map(({ label }, index) => {
    const { stroke, strokeWidth, strokeDasharray } = strokeOf(index);
    const sample = { d: "M0 7h22", stroke, "stroke-width": strokeWidth, "stroke-dasharray": strokeDasharray };
    return { label, swatch: svgElement("path", sample) };
  });
  const key = legend(keys, width);
  const points = series.flatMap((each) => each.points);
  const [xs, ys] = [points.map((point) => point.x), points.map((point) => point.y)];
  const axis = { labelAnchor: "center", labelArrow: false } as const;
  const shape = stepped ? ({ curve: "step-after" } as const) : ({ marker: "dot" } as const);
  return Plot.plot({
    ...{ width, height: 240 + key.height, style: STYLE, ariaLabel: title },
    ...{ marginTop: key.height + 12, marginLeft: 64, marginBottom: 40 },
    x: { ...axis, label: x, ...ticksFor(xs, width < NARROW ? 5 : 12) },
    y: { ...axis, label: y, zero: true, grid: true, ...ticksFor(ys, 5) },
    marks: [
      Plot.ruleY([0]),
      ...series.map((each, index) => Plot.line(each.points, { x: "x", y: "y", ...shape, ...strokeOf(index) })),
      () => key.drawn,
    ],
  });
}

/** Colours that read on both a light and a dark page, so that a saved chart needs no style sheet. */
const FILLS: Record<Outcome, string> = { match: "#1f6fb5", difference: "#f2a65a", unknown: "url(#hatch)" };
const INKS: Record<Outcome, string> = { match: "#fff", difference: "#1b1f24", unknown: "#1b1f24" };

function hatching(): SVGElement {
  const tile = { id: "hatch", width: 6, height: 6, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" };
  const ground = svgElement("rect", { width: 6, height: 6, fill: "#eef0f3" });
  return svgElement("pattern", tile, ground, svgElement("rect", { width: 1.5, height: 6, fill: "#8a8f98" }));
}

function plotOutcomes({ bars, title }: OutcomeChart, width: number) {
  const names = Object.keys(FILLS) as Outcome[];
  const total = Math.max(1, ...bars.map((bar) => bar.match + bar.difference + bar.unknown));
  const segments = bars.flatMap((bar) => {
    let to = 0;
    return names.flatMap((outcome) => {
      to += bar[outcome];
      return bar[outcome] > 0 ? { ...bar, outcome, count: bar[outcome], from: to - bar[outcome], to } : [];
    });
  });
  const [groups, labels] = [[...new Set(bars.map(({ group }) => group))], [...new Set(bars.map(({ label }) => label))]];
  // On a narrow screen, a group's name goes above its bars.
  const narrow = width < NARROW;
  const marginLeft = roomFor(labels) + 14 + (narrow ? 0 : roomFor(groups));
  const figures = (bar: OutcomeChart["bars"][number]) => names.map((outcome) => bar[outcome]).join(" / ");
  const marginRight = 0.85 * roomFor(bars.map(figures)) + 8;
  const fits = ({ count }: { count: number }) =>
    (count / total) * (width - marginLeft - marginRight) > roomFor([`${count}`]) + 6;
  const keys = names.map((label) => ({
    label,
    swatch: svgElement("rect", { width: 22, height: 13, fill: FILLS[label] }),
  }));
  const key = legend(keys, width);
  const [barsHeight, gap] = [labels.length * 19, narrow ? 26 : 11];
  const marginTop = key.height + (narrow ? 24 : 6);
  const place = { fy: "group", y: "label" };
  const drawn = Plot.plot({
    ...{ width, marginLeft, marginRight, marginTop, marginBottom: 26, style: STYLE, ariaLabel: title },
    height: marginTop + 26 + groups.length * (barsHeight + gap) - gap,
    x: { domain: [0, total], label: null, axis: null },
    y: { domain: labels, label: null, tickSize: 0, padding: 0.1 },
    fy: { domain: groups, axis: null, paddingInner: gap / (barsHeight + gap), paddingOuter: 0 },
    color: { type: "identity" },
    marks: [
      Plot.axisX({ ticks: wholeTicks(total, narrow ? 4 : 8), tickFormat: "d", label: null }),
      Plot.text(groups, {
        ...{ fy: (group) => group, textAnchor: "start", dx: -marginLeft, fontWeight: 600 },
        ...(narrow ? { frameAnchor: "top-left", dy: -16 } : { frameAnchor: "left" }),
      }),
      Plot.barX(segments, {
        ...{ ...place, x1: "from", x2: "to", insetRight: 0.5 },
        fill: ({ outcome }: { outcome: Outcome }) => FILLS[outcome],
        title: ({ group, label, outcome, count }) => `${group} under ${label}: ${count} ${outcome}`,
      }),
      Plot.text(segments.filter(fits), {
        ...{ ...place, x: ({ from, to }) => (from + to) / 2, text: ({ count }) => `${count}`, fontSize: 12 },
        fill: ({ outcome }: { outcome: Outcome }) => INKS[outcome],
      }),
      Plot.text(bars, { ...place, text: figures, frameAnchor: "right", dx: marginRight, fontVariant: "tabular-nums" }),
    ],
  });
  drawn.append(svgElement("defs", {}, hatching()), key.drawn);
  return drawn;
}

const SAVED_WIDTH = 720;
const MARGIN = 12;

function plot(chart: Chart, width: number) {
  const drawn = chart.type === "lines" ? plotLines(chart, width) : plotOutcomes(chart, width);
  // To a screen reader it is one picture. Plot's labels for its parts, such as "bar", would be noise.
  drawn.setAttribute("role", "img");
  for (const part of drawn.querySelectorAll("[aria-label]")) part.removeAttribute("aria-label");
  return drawn;
}

/** On the page a chart's title is its caption. A saved chart must hold its own, on a ground that suits its ink. */
function titled(chart: Chart): SVGElement {
  const drawn = plot(chart, SAVED_WIDTH);
  const lines = chart.title.match(/\S.{0,75}(?=\s|$)|\S+/g) ?? [];
  const top = LEGEND_ROW * lines.length + MARGIN;
  const [width, height] = [SAVED_WIDTH + 2 * MARGIN, Number(drawn.getAttribute("height")) + top + 2 * MARGIN];
  const font = { "font-family": STYLE.fontFamily, "font-size": 15, "font-weight": 600 };
  return svgElement(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, color: "#1b1f24", fill: "currentColor" },
    svgElement("title", {}, chart.title),
    svgElement("rect", { width, height, fill: "#fff" }),
    ...lines.map((line, at) => svgElement("text", { x: MARGIN, y: LEGEND_ROW * (at + 1), ...font }, line)),
    svgElement("g", { transform: `translate(${MARGIN},${top + MARGIN})` }, drawn),
  );
}

function save(chart: Chart): void {
  const svg = new XMLSerializer().serializeToString(titled(chart));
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
