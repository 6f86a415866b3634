/** The script of every page. It is bundled when a page is written, and type-checked by the tsconfig.json beside it. */
import type { PageData } from "../html/page-data.js";
import { drawCharts } from "./charts.js";
import { byId } from "./dom.js";
import { startNavigation } from "./navigation.js";

byId("theme").onclick = () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
};

drawCharts();

const data = document.getElementById("data")?.textContent;
if (data) startNavigation(JSON.parse(data) as PageData);
