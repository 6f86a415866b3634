/** Reads the manual's pages, so that tests run what they show. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "./files.js";

export const pageText = (page: string) => readFileSync(join(projectRoot, page), "utf8");

/** The README and every page under docs/, as paths from the project's root. */
export const MANUAL = [
  "README.md",
  ...readdirSync(join(projectRoot, "docs"), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".md"))
    .map((file) => join("docs", file))
    .sort(),
];

/** A page's fenced blocks, in order. A block with a `title` is a file that its commands use. */
export function blocksOf(page: string): { language: string; title?: string; text: string }[] {
  const blocks = pageText(page).matchAll(/^```(\w*)(?: title="(.+)")?\n([\s\S]*?)^```/gm);
  return [...blocks].map(([, language, title, text]) => ({ language, title, text }));
}

export function filesOf(page: string): Record<string, string> {
  return Object.fromEntries(blocksOf(page).flatMap(({ title, text }) => (title ? [[title, text]] : [])));
}
