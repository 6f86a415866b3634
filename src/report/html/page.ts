/** One HTML file that needs nothing else: its style, its script and the plotting library are all inside it. */
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";
import { packagePath } from "../../support/package.js";
import type { Block } from "../document/document.js";
import { escapeMarkup, openingTag, tag, toHtmlFragment } from "../document/html.js";

const browserFile = (name: string) => packagePath("src/report/browser", name);

/** Their prebuilt bundles are copied as they are: importing d3's hundreds of modules would slow every audit. */
function plottingLibraries(): string[] {
  const plot = createRequire(import.meta.url).resolve("@observablehq/plot");
  const d3 = createRequire(plot).resolve("d3");
  const bundles = [join(d3, "../../dist/d3.min.js"), join(plot, "../../dist/plot.umd.min.js")];
  return bundles.map((path) => readFileSync(path, "utf8"));
}

async function ownScript(): Promise<string> {
  const options = { bundle: true, minify: true, write: false, target: "es2022", tsconfigRaw: "{}" } as const;
  const { outputFiles } = await build({ ...options, entryPoints: [browserFile("main.ts")] });
  return outputFiles.map(({ text }) => text).join("");
}

/** No `<` is left in it, so that nothing in the data can end the element. */
export function jsonScript(id: string, value: unknown): string {
  return tag("script", { id, type: "application/json" }, JSON.stringify(value).replaceAll("<", "\\u003c"));
}

/** `body` and `navigation` are markup. */
export async function pageAround(title: string, body: string[], navigation = ""): Promise<string[]> {
  const scripts = [...plottingLibraries(), await ownScript()];
  const hashes = scripts.map((script) => `'sha256-${createHash("sha256").update(script).digest("base64")}'`);
  // Should archived text ever get through as markup, it could still run nothing and fetch nothing.
  const policy = `default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src ${hashes.join(" ")}`;
  const head = [
    openingTag("meta", { charset: "utf-8" }),
    openingTag("meta", { "http-equiv": "Content-Security-Policy", content: policy }),
    openingTag("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }),
    openingTag("link", { rel: "icon", href: "data:," }),
    tag("title", {}, escapeMarkup(title)),
    tag("style", {}, readFileSync(browserFile("page.css"), "utf8")),
  ];
  const bar = tag("b", {}, "samerun") + navigation + tag("button", { id: "theme", type: "button" }, "Light / dark");
  return [
    `<!doctype html>\n<html lang="en">\n${tag("head", {}, head.join("\n"))}\n<body>\n${tag("header", {}, bar)}\n`,
    ...body,
    ...scripts.map((script) => `\n${tag("script", {}, script)}`),
    "\n</body>\n</html>\n",
  ];
}

export async function toHtmlPage(title: string, blocks: Block[]): Promise<string> {
  return (await pageAround(title, [tag("main", {}, toHtmlFragment(blocks))])).join("");
}
