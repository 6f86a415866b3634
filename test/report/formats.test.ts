import { parse } from "csv-parse/sync";
import MarkdownIt from "markdown-it";
import { SaxesParser } from "saxes";
import { describe, expect, it } from "vitest";
import { CHECK_NAMES } from "../../src/core/contract/checks.js";
import { samerun } from "../helpers/cli.js";
import { evidenceOf, traceOf } from "../helpers/runs.js";
import { censored, explained, FORMATS, render, renderJson, run, storeAudit } from "./audits.js";
import { auditHolding, HOSTILE } from "./hostile.js";

// biome-ignore lint/suspicious/noControlCharactersInRegex: none may be in a report
const CONTROL_CHARACTER = /[\u0000-\u0008\u000b-\u001f\u202e]/;

function xmlTags(xml: string) {
  const tags = [];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => tags.push({ tag: name, ...attributes }));
  parser.write(xml).close();
  return tags;
}

describe("every format", () => {
  const folder = storeAudit([
    ...[1, 2, 3].map((id) => run(`same-${id}`, ["a"], ["a"], { archived: { verdict: { success: false, passed: 2 } } })),
    ...[1, 2].map((id) => run(`other-${id}`, ["a", "b"], ["a", "c"])),
    censored("capped"),
  ]);
  const count = (outcomes: string[]) =>
    ["match", "difference", "unknown"].map((each) => outcomes.filter((it) => it === each).length);

  it("gives the same counts", async () => {
    const { ladder, cases } = await renderJson(folder);
    expect(ladder).toContainEqual({ contract: "output", control: "N", match: 3, difference: 2, unknown: 1 });
    for (const listed of [cases, JSON.parse(await render(folder, "baseline")).cases]) {
      expect(count(listed.map((each) => each.controls.N.contracts.output))).toEqual([3, 2, 1]);
    }
    const rows = parse(await render(folder, "csv"), { columns: true });
    expect(rows).toHaveLength(6 * 2 * CHECK_NAMES.length);
    expect(
      count(rows.filter((row) => row.control === "N" && row.check === "output").map((row) => row.outcome)),
    ).toEqual([3, 2, 1]);
    const tags = xmlTags(await render(folder, "junit"));
    expect(tags).toContainEqual({
      tag: "testsuite",
      name: "output under N",
      tests: "6",
      failures: "2",
      errors: "1",
      skipped: "0",
    });
    expect(tags.filter(({ tag }) => tag === "failure")).toHaveLength(2 * 2);
    expect(await render(folder, "md")).toContain("| **output** | 3 / 2 / 1 | same outputs |");
    expect(await render(folder, "latex")).toContain("output & 3/2/1 & 3/2/1");
    expect((await render(folder, "html")).replace(/<[^<>]*>/g, "")).toContain("output3 / 2 / 1same outputs");
  });

  it.each(FORMATS)("gives the same bytes twice: %s", async (format) => {
    const { stdout, code } = await samerun(["report", folder, "--format", format]);
    expect(code).toBe(0);
    expect(stdout === (await render(folder, format))).toBe(true);
  });

  it("carries the archived verdict in CSV and JSON", async () => {
    expect(parse(await render(folder, "csv"), { columns: true })[0]).toMatchObject({
      archived_success: "false",
      archived_passed: "2",
    });
    const { cases } = await renderJson(folder);
    expect([cases[0].archivedVerdict, cases[3].archivedVerdict]).toEqual([{ success: false, passed: 2 }, null]);
  });

  it("skips an unknown in JUnit if asked", async () => {
    const tags = xmlTags(await render(folder, "junit", { unknown: "skipped" }));
    expect(tags[0]).toMatchObject({ errors: "0", skipped: "2" });
    expect(tags.filter(({ tag }) => tag === "skipped")).toHaveLength(2);
  });
});

describe("hostile text stays text", () => {
  const folder = auditHolding(HOSTILE);

  it("in Markdown", async () => {
    const markdown = await render(folder, "md");
    expect(markdown).not.toMatch(CONTROL_CHARACTER);
    const html = new MarkdownIt({ html: true, linkify: true }).render(markdown);
    expect(html).not.toMatch(/<script|<img|<a |<!--|<strong>b|<h1>e/);
    expect(html).toContain("&lt;/script&gt;");
    expect(html).toMatch(/<td>=1\+1 [^<]*\\u202e<\/td>\s*<td[^>]*>1<\/td>/);
  });

  it("in CSV", async () => {
    const csv = await render(folder, "csv");
    expect(csv).not.toMatch(CONTROL_CHARACTER);
    const rows: string[][] = parse(csv);
    expect(rows).toHaveLength(1 + 4 * CHECK_NAMES.length);
    expect(rows.flat().filter((field) => /^[=+@-]/.test(field))).toEqual([]);
    expect(rows[1][0]).toMatch(/^'=1\+1 <\/script>/);
  });

  it("in JUnit", async () => {
    const tags = xmlTags(await render(folder, "junit"));
    expect(new Set(tags.map(({ tag }) => tag))).toEqual(
      new Set(["testsuites", "testsuite", "testcase", "failure", "error"]),
    );
  });

  it("in LaTeX", async () => {
    const latex = (await render(folder, "latex")).split("\n").slice(1).join("\n");
    expect(latex).toContain("\\textbackslash{}input\\{f\\} 50\\% \\$g\\$");
    expect(latex).not.toMatch(/[^\n -~]|\\input|(?<!\\)[%$#]/);
  });

  it("in JSON", async () => {
    expect((await renderJson(folder)).cases[0].id).toBe(HOSTILE);
  });

  it("in the terminal", async () => {
    const { stdout } = await samerun(["show", auditHolding(HOSTILE, { inNames: false }), "plain", "--full"]);
    expect(stdout).toContain("\\u001b[31m");
    expect(stdout).not.toMatch(CONTROL_CHARACTER);
  });
});

describe("what reports disclose", () => {
  async function everything(folder: string, choices: object, flags: string[]): Promise<string> {
    const reports = await Promise.all(FORMATS.map((format) => render(folder, format, choices)));
    const shown = await Promise.all(
      ["--full", "--json"].map((flag) => samerun(["show", folder, "plain", flag, ...flags])),
    );
    expect(shown.map(({ code }) => code)).toEqual([0, 0]);
    return [...reports, ...shown.map(({ stdout }) => stdout)].join("");
  }

  it("masks a token everywhere, even where only a part of it would be shown", async () => {
    const folder = auditHolding(`eyJhbGciOiJIUzI1NiJ9.${"PRIVATE1".repeat(40)}.c2ln`, { inNames: false });
    expect((await everything(folder, {}, [])).includes("PRIVATE1")).toBe(false);
    expect((await render(folder, "md", { showSecrets: true })).includes("PRIVATE1")).toBe(true);
  });

  it("still compares the real bytes", async () => {
    const folder = storeAudit([run("a", ['{"password":"one"}'], ['{"password":"two"}'])]);
    expect(await render(folder, "md")).toContain(
      'archive: {"password":"[-‹password 1›-]"}\nreplay:  {"password":"{+‹password 2›+}"}',
    );
  });

  it("leaves only hashes and counts with --redact", async () => {
    const folder = auditHolding("PRIVATE1 words", { inNames: false });
    expect((await everything(folder, { redact: true }, ["--redact"])).includes("PRIVATE1")).toBe(false);
    expect(await render(folder, "md", { redact: true })).toMatch(/sha256:\w{12}/);
    expect((await renderJson(folder, { redact: true })).ladder).toEqual((await renderJson(folder)).ladder);
  });

  it("redacts a restricted run unless asked", async () => {
    const folder = auditHolding("PRIVATE1 words", { inNames: false, restricted: true });
    expect((await everything(folder, {}, [])).includes("PRIVATE1")).toBe(false);
    expect(await render(folder, "md")).toContain("--show-restricted");
    expect(await render(folder, "md", { showRestricted: true })).toContain("PRIVATE1");
  });

  it("puts no archived text in a baseline, and sorts it", async () => {
    const baseline = await render(auditHolding("PRIVATE1 words", { inNames: false }), "baseline");
    expect(baseline).not.toContain("PRIVATE1");
    expect(JSON.parse(baseline).cases.map(({ id }) => id)).toEqual(["crashed", "plain"]);
  });
});

describe("a report's notes", () => {
  const drawing = (outputs: string[], reads = []) => evidenceOf(outputs, { start: { rng: "r", reads } });
  const rows = (value: number) => [{ after: 1, tables: { t: { form: "rows", json: `[${value}]` } } }];

  it("say that nothing drew only where that was seen", async () => {
    const said = async (evidence) =>
      /No replay drew/.test(await render(storeAudit([{ trace: traceOf(["a"]), replay: () => evidence }]), "md"));
    expect(await said(drawing(["a"]))).toBe(true);
    expect(await said(drawing(["a"], [{ source: "rng", api: "random", where: "a.py:1", count: 1 }]))).toBe(false);
    expect(await said(evidenceOf(["a"]))).toBe(false);
  });

  it("name runs that repeat only when seeded, and those that differ only out of sight", async () => {
    const replay = (control: string, repetition: number) =>
      evidenceOf(["a"], { snapshots: rows(control === "U" ? repetition : 0) });
    const markdown = await render(storeAudit([{ trace: traceOf(["a"]), replay }], { controls: ["N", "U"] }), "md");
    expect(markdown).toContain("1 run is repeatable under N but not under U");
    expect(markdown).toContain("In 1 run under U, every output matches, yet the repetitions end in different states");
  });

  it("count apart runs without calls, incomplete traces and attempts never made", async () => {
    const runs = [
      run("idle", []),
      run("cut", ["a"], ["a"], { incomplete: "killed" }),
      { ...run("late", ["a"]), replay: () => undefined },
    ];
    const markdown = await render(storeAudit(runs), "md");
    expect(markdown).toContain("**1** made no call");
    expect(markdown).toContain("**Incomplete log:** killed (`cut`)");
    expect(markdown).toContain("4 attempts were never made");
    expect(markdown).toMatch(/\*\*1\*\* replays exactly.*\*\*1\*\* is unknown/s);
  });

  it("list masks and how often they fired, and lead with the user's contract", async () => {
    const masks = [
      { name: "time", pattern: "\\d+:\\d+" },
      { name: "constructor", path: "a/b" },
    ];
    const contracts = [{ name: "mine", checks: ["output"], masks }];
    const markdown = await render(storeAudit([run("a", ["at 1:00"], ["at 2:00"])], { controls: ["N"] }), "md", {
      contracts,
    });
    expect(markdown).toContain("**1** replays: same outputs; masked: time and constructor");
    expect(markdown).toContain("time of mine, `\\d+:\\d+`, fired 4 times");
    expect(markdown).toContain("constructor of mine, `a/b`, fired 0 times");
  });

  it("show only the rungs that the archive supports, and lead with one that most runs do", async () => {
    const graded = {
      trace: traceOf(["a"], { archived: { verdict: { success: true } } }),
      replay: () => evidenceOf(["a"], { verdict: { success: true } }),
    };
    const markdown = await render(storeAudit([graded, run("b", ["a"]), run("c", ["a"])]), "md");
    expect(markdown).toContain("| observable | 1 / 0 / 2 |");
    expect(markdown).toContain("use the contract `output`");
    expect(markdown).not.toContain("| primary |");
    expect(markdown).toMatch(/6 contracts are left out: the archive holds no .*database writes/);
  });

  it("label a fitted cause, and show probe matrices", async () => {
    const folder = storeAudit([run("a", ["1"], ["2"])], {
      add: explained("a", { detail: "Seed 7 restores it.", fitted: "seed=7" }),
    });
    expect(await render(folder, "md")).toContain(
      "**a random value is drawn differently** (rng, confirmed; fitted to the log: seed=7)",
    );
    expect(await render(folder, "csv")).toContain("rng (fitted)");
    expect(await render(auditHolding("words"), "md")).toContain(
      "| natural | 1/1 | equal | different | unknown | different | equal |",
    );
  });
});
