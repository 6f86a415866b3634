/** One HTML file that needs nothing else: its style, its script and the plotting library are all inside it. */
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { packagePath } from "../../support/package.js";
import type { Block } from "../document/document.js";
import { escapeMarkup, openingTag, tag, toHtmlFragment } from "../document/html.js";

/** `npm run build` makes these from src/report/browser. */
const bundled = (type: "js" | "css") => readFileSync(packagePath(`dist/report/html/bundle.${type}`), "utf8");

/** No `<` is left in it, so that nothing in the data can end the element. */
export function jsonScript(id: string, value: unknown): string {
  return tag("script", { id, type: "application/json" }, JSON.stringify(value).replaceAll("<", "\\u003c"));
}

/** `body` and `navigation` are markup. */
export function pageAround(title: string, body: string[], navigation = ""): string[] {
  const script = bundled("js");
  const hash = createHash("sha256").update(script).digest("base64");
  // Should archived text ever get through as markup, it could still run nothing and fetch nothing.
  const policy = `default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-${hash}'`;
  const head = [
    openingTag("meta", { charset: "utf-8" }),
    openingTag("meta", { "http-equiv": "Content-Security-Policy", content: policy }),
    openingTag("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }),
    openingTag("link", { rel: "icon", href: "data:," }),
    tag("title", {}, escapeMarkup(title)),
    tag("style", {}, bundled("css")),
  ];
  const bar = tag("b", {}, "samerun") + navigation + tag("button", { id: "theme", type: "button" }, "Light / dark");
  return [
    `<!doctype html>\n<html lang="en">\n${tag("head", {}, head.join("\n"))}\n<body>\n${tag("header", {}, bar)}\n`,
    ...body,
    `\n${tag("script", {}, script)}`,
    "\n</body>\n</html>\n",
  ];
}

export function toHtmlPage(title: string, blocks: Block[]): string {
  return pageAround(title, [tag("main", {}, toHtmlFragment(blocks))]).join("");
}
