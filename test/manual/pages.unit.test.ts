import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { OPTIONS, type OptionGroup } from "../../src/core/options.js";
import { projectRoot } from "../helpers/files.js";
import { MANUAL, pageText } from "../helpers/manual.js";

const PAGES = [...MANUAL, "examples/README.md", "traces/README.md", "test/ordinary/README.md"];
const prose = (page: string) => pageText(page).replace(/^```[\s\S]*?^```/gm, "");

/** As GitHub makes them from headings. */
const anchorsOf = (page: string) =>
  [...prose(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const linksOf = (page: string) =>
  [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].map(([, path, anchor]) => ({
    page,
    target: path ? join(dirname(page), path) : page,
    anchor,
  }));

it("has no link to a missing page or heading", () => {
  const links = PAGES.flatMap(linksOf);
  expect(links.length).toBeGreaterThan(MANUAL.length);
  const broken = links.filter(
    ({ target, anchor }) => !existsSync(join(projectRoot, target)) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

it("lists every page in the README", () => {
  expect(linksOf("README.md").map(({ target }) => target)).toEqual(expect.arrayContaining(MANUAL.slice(1)));
});

it("stays under 25,000 words", () => {
  expect(MANUAL.map(pageText).join("\n").split(/\s+/).length).toBeLessThan(25_000);
});

const SECTIONS: Record<keyof typeof OPTIONS, string> = {
  audit: "The audit",
  selection: "Which runs",
  declared: "Settings",
  environment: "What replays them",
  limits: "Caps",
  isolation: "Isolation",
  disclosure: "What reports show",
  commands: "For some commands",
};

it("has the options' reference that their table gives (renew it with npm run test:unit -- --update)", async () => {
  const sections = Object.entries<OptionGroup>(OPTIONS).map(([name, group]) => {
    const lines = Object.values(group).map(({ flag, help }) => `- \`${flag}\`: ${help}`);
    return `## ${SECTIONS[name]}\n\n${lines.join("\n")}\n`;
  });
  const opening = `<!-- Generated from src/core/options.ts by test/manual/pages.unit.test.ts. -->
# Options

An option means the same in every command that takes it, and can stand in [samerun.json](cli.md#settings-and-samerunjson).
`;
  await expect([opening, ...sections].join("\n")).toMatchFileSnapshot(join(projectRoot, "docs/reference/options.md"));
});
