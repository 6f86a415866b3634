import type { LineChart } from "../document/document.js";
import { svgElement } from "./dom.js";
import { legend, NARROW, Plot, STYLE, wholeTicks } from "./plotting.js";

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

export function plotLines({ series, title, x, y, stepped }: LineChart, width: number) {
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
