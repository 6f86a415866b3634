import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { quote } from "shell-quote";
import { beforeAll, describe, expect, it } from "vitest";
import { type AuditJson, auditJson, rung } from "../helpers/cli.js";
import { jsonLines, projectRoot, shared, tempFolder } from "../helpers/files.js";
import { sandboxFlags } from "../helpers/machine.js";
import { chat } from "../helpers/runs.js";
import { hasMicromamba, installToolchain, keepPrebuild, type Shell, type Wanted } from "./toolchains.js";

const PROGRAM = `
import { audit, type AuditResult, InputError, type Outcome, readAudit } from "samerun";
import { SqliteWorld } from "samerun/sqlite";

const result: AuditResult = await audit("node_modules/samerun/traces/pay.jsonl", { controls: ["C"], out: "typed" });
const outcome: Outcome | undefined = result.cases[0]?.controls.C?.checks.output;
const refusal = await readAudit("nowhere").catch((error: unknown) => error instanceof InputError);

const world = new SqliteWorld({ shop: { sql: "CREATE TABLE orders (item TEXT)" } });
const inserted: number = world.database("shop").prepare("INSERT INTO orders VALUES ('tea')").run().changes;
world.close();
console.log(outcome, refusal, inserted);

export function typesAreNotAny(): void {
  // @ts-expect-error: an archive is a path
  audit(5);
  // @ts-expect-error: a connection has no such method
  world.database("shop").query();
}
`;

const ECHO = `import { SqliteWorld } from "samerun/sqlite";

export class Environment {
  world = new SqliteWorld({ echo: { sql: "" } });
  call(tool: string, { text }: { text: string }): unknown {
    return this.world.database("echo").prepare("SELECT ?").pluck().get(text);
  }
  close(): void { this.world.close(); }
}`;
const TEXT = "line\u2028and paragraph\u2029separators";

const MACHINES: Record<string, Wanted> = {
  "Node 20 with its npm": { node: 20, compiler: true },
  "Node 24 with npm 12 and no compiler": { node: 24, npm: 12, compiler: false },
  "Node 26 with its npm": { node: 26, compiler: true },
};

const readme = readFileSync(join(projectRoot, "README.md"), "utf8");

/** The lines of the README's first block of commands after `heading`. */
function readmeCommands(heading: string): string[] {
  const [, block] = /```sh\n(.*?)\n```/s.exec(readme.slice(readme.indexOf(heading)));
  return block.split("\n");
}

/** What follows `npm install`, for each way to install the package into another project. */
const SOURCES = {
  "a tarball"() {
    const folder = tempFolder();
    const pack = ["pack", "--silent", "--ignore-scripts", "--pack-destination", folder];
    const printed = execFileSync("npm", pack, { cwd: projectRoot, encoding: "utf8" });
    return [join(folder, printed.trim().split("\n").at(-1))];
  },
  "a git URL": () => ["--allow-git=root", `git+${pathToFileURL(projectRoot)}`],
};

let inCheckout: Promise<AuditJson> | undefined;

async function expectCheckoutsLadder({ ladder, unreadable }: AuditJson): Promise<void> {
  inCheckout ??= auditJson([join(projectRoot, "traces")]);
  expect({ ladder, unreadable }).toEqual({ ladder: (await inCheckout).ladder, unreadable: [] });
}

beforeAll(() => keepPrebuild(projectRoot, process.versions.modules));

describe.skipIf(!hasMicromamba).each(Object.keys(MACHINES))("on %s (needs micromamba)", (machine) => {
  const wanted = MACHINES[machine];
  let shell: Shell;

  async function install(cwd: string, command: string): Promise<void> {
    await shell(cwd, command);
    await keepPrebuild(cwd, (await shell(cwd, "node -p process.versions.modules")).trim());
  }

  beforeAll(async () => {
    shell = await installToolchain(wanted);
    const found = await shell(projectRoot, "node -v; npm -v; command -v cc c++ g++ make || true");
    const [node, npm, ...compilers] = found.trim().split("\n");
    expect(node).toMatch(`v${wanted.node}.`);
    if (wanted.npm) expect(Number.parseInt(npm, 10)).toBe(wanted.npm);
    if (!wanted.compiler) expect(compilers).toEqual([]);
  });

  describe("in a clone", () => {
    const cwd = tempFolder();

    beforeAll(async () => {
      await shell(cwd, quote(["git", "clone", projectRoot, "."]));
      await install(cwd, readmeCommands("# samerun")[0]);
    });

    it("the README's first command audits the sample runs", async () => {
      await expectCheckoutsLadder(JSON.parse(await shell(cwd, "npx --no samerun report audit --format json")));
    });

    it("the README's gate catches its edit", async () => {
      expect(await shell(cwd, readmeCommands("## Check a change").join("\n"), 1)).toContain("price is 40, was 4");
    });

    it("passes the tests of the store and of SQLite worlds", async () => {
      expect(await shell(cwd, "npm run test:unit -- test/store test/sqlite")).toContain("passed");
    });
  });

  describe.each(Object.keys(SOURCES))("installed from %s", (source) => {
    const cwd = tempFolder({
      "package.json": '{"private": true, "type": "module"}',
      "program.ts": PROGRAM,
      "echo/echo.ts": ECHO,
      "echo.jsonl": jsonLines([chat("a", [["echo", TEXT, { text: TEXT }]])]),
    });

    async function audit(...args: string[]) {
      const out = join(tempFolder(), "audit");
      const command = quote(["npx", "--no", "samerun", "audit", ...args, "--out", out, "--json"]);
      const result = JSON.parse(await shell(cwd, command));
      expect(readFileSync(join(out, "report.html"), "utf8")).toContain("</html>");
      return result;
    }

    beforeAll(() => install(cwd, quote(["npm", "install", ...SOURCES[source]()])));

    it("audits its own traces", async () => expectCheckoutsLadder(await audit("node_modules/samerun/traces")));

    it.skipIf(!shared)("audits a BFCL archive (needs SAMERUN_ARCHIVES)", async () => {
      expect(rung(await audit(join(shared, "archives/bfcl/v4")), "materialized")).toEqual([12, 4, 0]);
    });

    it("audits an SQLite world in TypeScript", async () => {
      const result = await audit("echo.jsonl", "--env", "echo/echo.ts", "--control", "H", ...sandboxFlags);
      expect(rung(result, "output", "H")).toEqual([1, 0, 0]);
    });

    it("has types that a strict program compiles against, library files included", async () => {
      const options = "--strict --module nodenext --target es2023 --lib es2023 --types node";
      await shell(cwd, `${quote([join(projectRoot, "node_modules/.bin/tsc")])} ${options} program.ts`);
      expect(await shell(cwd, "node program.js")).toBe("match true 1\n");
    });

    if (source !== "a tarball") return;

    // Release 13's remedy for a binary that does not load is to compile one, which takes minutes.
    const losses = wanted.node === 20 ? ["better-sqlite3/build", "better-sqlite3"] : ["better-sqlite3-13"];

    it.each(losses)("without node_modules/%s, audit and doctor give a remedy that works", async (lost) => {
      rmSync(join(cwd, "node_modules", lost), { recursive: true });
      const refusal = await shell(cwd, "npx --no samerun audit node_modules/samerun/traces/pay.jsonl 2>&1", 2);
      const [, remedy] = /SQLite cannot be loaded.*\n.* run: (.*)/.exec(refusal) ?? [];
      expect(remedy, refusal).toMatch(/^npm /);
      expect(await shell(cwd, "npx --no samerun doctor")).toContain(remedy);
      await shell(cwd, remedy);
      expect(await shell(cwd, "npx --no samerun doctor")).toMatch(/ok +SQLite/);
    });
  });
});
