import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { StoredAudit } from "../../src/core/store/stored-audit.js";
import { samerun } from "../helpers/cli.js";
import { projectRoot, tempFolder } from "../helpers/files.js";
import { sandboxFlags } from "../helpers/machine.js";

const QUICK = ["--control", "N", "--jobs", "1", ...sandboxFlags];

describe("the example plug-in, as an installed package", () => {
  const cwd = tempFolder({ "samerun.json": '{"plugins": ["samerun-plugin-carpark"]}' });
  const installed = join(cwd, "node_modules/samerun-plugin-carpark");
  const own = { cwd, env: { SAMERUN_CACHE: tempFolder() } };
  const strangers = { cwd: tempFolder(), env: { SAMERUN_CACHE: tempFolder() } };
  const audit = join(cwd, "audit");
  let audited: Awaited<ReturnType<typeof samerun>>;

  beforeAll(async () => {
    mkdirSync(installed, { recursive: true });
    cpSync(join(projectRoot, "examples/plugin"), installed, { recursive: true });
    audited = await samerun(["audit", join(installed, "runs"), "--json", ...QUICK], own);
    rmSync(join(cwd, "samerun.json"));
  });

  it("is audited and reported, and the evidence names it", () => {
    const outcomes = JSON.parse(audited.stdout).cases.map(({ id, controls }) => [id, controls.N.contracts.observable]);
    expect(Object.fromEntries(outcomes)).toEqual({
      "carpark/swap": "match",
      "carpark/full": "match",
      "carpark/receipt": "difference",
    });
    expect(readFileSync(join(audit, "report.html"), "utf8")).toContain("carpark/receipt");
    const stored = StoredAudit.open(audit);
    expect(stored.plan.plugins).toMatchObject([{ name: "carpark", file: join(installed, "index.js") }]);
    stored.close();
  });

  it("is found again by explain, shell and --resume, from any folder", async () => {
    const elsewhere = { ...own, cwd: tempFolder() };
    const explained = await samerun(["explain", audit, "--json"], elsewhere);
    expect(JSON.parse(explained.stdout).cases).toMatchObject([{ causes: [{ cause: "clock", grade: "restores" }] }]);
    const shell = await samerun(["shell", audit, "swap"], elsewhere);
    expect(shell.stdout).toContain("The prefix is faithful");
    expect(await samerun(["audit", "--resume", "--out", audit], elsewhere)).toMatchObject({ code: 0 });
  });

  it("is asked for when the audit is someone else's, and is not needed to look at it", async () => {
    for (const args of [
      ["explain", audit],
      ["shell", audit, "swap"],
      ["audit", "--resume", "--out", audit],
    ]) {
      const { code, stderr } = await samerun(args, strangers);
      expect([code, stderr]).toEqual([
        2,
        expect.stringMatching(/"carpark".*from elsewhere.*--plugin samerun-plugin-carpark/),
      ]);
    }
    expect((await samerun(["show", audit, "receipt"], strangers)).stdout).toContain("paid at");
    const told = await samerun(["shell", audit, "swap", "--plugin", installed], strangers);
    expect(told.stdout).toContain("The prefix is faithful");
  });

  it("converts its archives", async () => {
    const args = ["import", join(installed, "runs"), "--plugin", installed, "--json"];
    expect(JSON.parse((await samerun(args)).stdout)).toMatchObject({ runs: 3, files: { carpark: 1 } });
  });

  it("is named when it has gone", async () => {
    renameSync(installed, join(cwd, "moved"));
    const { code, stderr } = await samerun(["explain", audit], own);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/"carpark", which is no longer at/)]);
  });
});

describe("a plug-in at fault", () => {
  const ODD = `import { writeFileSync } from "node:fs";
    writeFileSync("imported", "");
    const trace = (id, more) => ({ trace: { id, source: "x", family: "f", task: "{}", settings: {}, archived: {},
      environment: "fine", steps: [{ action: { kind: "call", tool: "t", arguments: "{}" }, output: { text: "ok" } }], ...more } });
    export default { name: "odd", apiVersion: 1,
      formats: [{ name: "odd", description: "odd files",
        detect(file) { if (file.name === "b.odd") throw new Error("no eyes"); return file.name === "c.odd" || "archive"; },
        async *read() {
          yield trace("good");
          yield trace("homeless", { environment: "broken" });
          yield trace("misspelled", { archived: { verdict: { succes: true } } });
          yield trace("misplaced", { verdict: { success: true } });
          throw new Error("no legs");
        } }],
      environments: [{ name: "broken", resolve() { throw new Error("no home"); } },
        { name: "fine", resolve: () => ({ file: new URL("env.mjs", import.meta.url) }) }] };`;
  const cwd = tempFolder({
    "runs/a.odd": "",
    "runs/b.odd": "",
    "runs/c.odd": "",
    "other/a.txt": "",
    "blind.mjs":
      'export default { name: "b", apiVersion: 1, formats: [{ name: "blind", description: "", detect() {}, read() {} }] };',
    "odd.mjs": ODD,
    "env.mjs": 'export class Environment { call() { return "ok"; } }',
    "throws.mjs": 'throw new Error("no licence");',
    "newer.mjs": 'export default { name: "newer", apiVersion: 2 };',
    "bare.mjs": "export const name = 1;",
    "shapeless.mjs": 'export default { name: "s", apiVersion: 1, formats: [{ name: "f", description: "" }] };',
    "twin.cjs": 'module.exports = { name: "twin", apiVersion: 1, environments: [{ name: "world", resolve() {} }] };',
  });
  const own = { cwd, env: { SAMERUN_CACHE: tempFolder() } };

  it.each([
    ["nowhere", /plug-in nowhere: it is neither a file/],
    ["throws.mjs", /importing it failed: no licence/],
    ["newer.mjs", /apiVersion is 2, and this samerun has 1/],
    ["bare.mjs", /default export must be/],
    ["shapeless.mjs", /formats\[0\]\.detect/],
    ["twin.cjs", /environment "world" is taken/],
  ])("is refused: %s", async (plugin, message) => {
    const { code, stderr } = await samerun(["audit", "runs", "--plugin", plugin], own);
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
    expect(stderr).not.toMatch(/^\s+at /m);
  });

  it.each([
    [[], /The formats are samerun, blind, /],
    [["--input-format", "blind"], /Name the others one by one/],
  ])("says what to do when it detects nothing, with %j", async (flags, message) => {
    const { code, stderr } = await samerun(["audit", "other", "--plugin", "blind.mjs", ...flags], own);
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  });

  it("costs only the files and runs that it fails on, and is not imported for another user", async () => {
    const { stdout } = await samerun(["audit", "runs", "--plugin", "odd.mjs", "--json", ...QUICK], own);
    const { cases, unreadable } = JSON.parse(stdout);
    expect(cases.map(({ id, controls }) => `${id} ${controls.N.checks.output}`).sort()).toEqual([
      "good match",
      "homeless unknown",
    ]);
    expect(readFileSync(join(cwd, "audit/AUDIT.md"), "utf8")).toContain("failed in resolve: no home");
    expect(unreadable.map(({ message }) => message)).toEqual([
      expect.stringMatching(/faulty trace misspelled.*succes/),
      expect.stringMatching(/faulty trace misplaced.*verdict/),
      expect.stringMatching(/^the format "odd" failed on it, in read: Error: no legs \(at .*js:\d+\)$/),
      expect.stringMatching(/^the format "odd" failed on it, in detect: Error: no eyes \(at .*js:\d+\)$/),
      expect.stringContaining('its detect gave true. It must give "archive"'),
    ]);

    rmSync(join(cwd, "imported"));
    expect(await samerun(["explain", "audit"], { cwd, env: { SAMERUN_CACHE: tempFolder() } })).toMatchObject({
      code: 2,
    });
    expect(existsSync(join(cwd, "imported"))).toBe(false);
  });
});
