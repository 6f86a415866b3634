import type * as PlotLibrary from "@observablehq/plot";
import { svgElement } from "./dom.js";

/** A script before this one defines it. */
export const { Plot } = globalThis as unknown as { Plot: typeof PlotLibrary };

export const STYLE = { fontSize: "13px", background: "transparent", fontFamily: "system-ui, sans-serif" };
export const NARROW = 560;
const LEGEND_ROW = 22;

/** A generous guess at the pixels that the longest text takes. */
export const roomFor = (texts: string[]) => 8.4 * Math.max(...texts.map(({ length }) => length));

/** Plot's own legends lie outside the SVG, and would be lost when it is saved. */
export function legend(keys: { label: string; swatch: SVGElement }[], width: number) {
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
export function wholeTicks(most: number, count: number): number[] {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(most / count)));
  const step = power * ([1, 2, 5].find((factor) => most / (factor * power) <= count) ?? 10);
  return Array.from({ length: Math.floor(most / step) + 1 }, (_, index) => index * step);
}
