import type { Outcome } from "../../core/contract/outcome.js";
import type { OutcomeChart } from "../document/document.js";
import { svgElement } from "./dom.js";
import { legend, NARROW, Plot, roomFor, STYLE, wholeTicks } from "./plotting.js";

/** Colours that read on both a light and a dark page, so that a saved chart needs no style sheet. */
const FILLS: Record<Outcome, string> = { match: "#1f6fb5", difference: "#f2a65a", unknown: "url(#hatch)" };
const INKS: Record<Outcome, string> = { match: "#fff", difference: "#1b1f24", unknown: "#1b1f24" };

function hatching(): SVGElement {
  const tile = { id: "hatch", width: 6, height: 6, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" };
  const ground = svgElement("rect", { width: 6, height: 6, fill: "#eef0f3" });
  return svgElement("pattern", tile, ground, svgElement("rect", { width: 1.5, height: 6, fill: "#8a8f98" }));
}

export function plotOutcomes({ bars, title }: OutcomeChart, width: number) {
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
