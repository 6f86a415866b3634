import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { beforeAll, describe, expect, it } from "vitest";
import { findProgram } from "../../src/support/programs.js";
import { type AuditJson, auditJson, rung } from "../helpers/cli.js";
import { jsonLines, projectRoot, shared, tempFolder } from "../helpers/files.js";
import { sandboxFlags } from "../helpers/machine.js";
import { chat } from "../helpers/runs.js";

const PREBUILDS = "npm_config_better_sqlite3_local_prebuilds";
const prebuilds = process.env[PREBUILDS] ?? tempFolder();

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

const ECHO = `export class Environment {
  call(tool: string, { text }: { text: string }): string { return text; }
}`;

async function run(node: string, cwd: string, [program, ...args]: string[]): Promise<string> {
  // What `npm run` sets for this checkout must not steer an install elsewhere.
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(package|config_local_prefix)/.test(name));
  const PATH = dirname(node) + delimiter + process.env.PATH;
  // An addon that must be compiled takes the headers that came with this Node, whichever npm's settings name.
  const prefix = dirname(dirname(node));
  const headers = existsSync(join(prefix, "include/node/node.h")) && { npm_config_nodedir: prefix };
  const env = { ...Object.fromEntries(inherited), ...headers, PATH, [PREBUILDS]: prebuilds };
  try {
    return (await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 28 })).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

/** Offers the SQLite binary of `project` to later installs, so that it is downloaded or compiled once for each Node. */
async function keepPrebuild(node: string, project: string): Promise<void> {
  const folder = join(project, "node_modules/better-sqlite3");
  const { version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const abi = (await run(node, project, [node, "-p", "process.versions.modules"])).trim();
  const file = join(prebuilds, `better-sqlite3-v${version}-node-v${abi}-${process.platform}-${process.arch}.tar.gz`);
  if (!existsSync(file)) await run(node, folder, ["tar", "czf", file, "build/Release/better_sqlite3.node"]);
}

const SOURCES = {
  async "a tarball"() {
    const folder = tempFolder();
    const pack = ["npm", "pack", "--json", "--ignore-scripts", "--pack-destination", folder];
    const printed = await run(process.execPath, projectRoot, pack);
    return join(folder, /"filename": "(.*)"/.exec(printed)?.[1] ?? "");
  },
  "a git URL": async () => `git+${pathToFileURL(projectRoot)}`,
};

const NEWEST_LONG_TERM = 26;
const micromamba = findProgram("micromamba");
let newest: Promise<string> | undefined;

async function installNewestNode(): Promise<string> {
  const prefix = join(tempFolder(), "node");
  const options = ["--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
  await promisify(execFile)(micromamba, ["create", ...options, `nodejs=${NEWEST_LONG_TERM}`]);
  return join(prefix, "bin/node");
}

const given = process.env.SAMERUN_OTHER_NODE;
const NODES = {
  [`Node ${process.versions.node}`]: () => process.execPath,
  [`${given ?? `Node ${NEWEST_LONG_TERM}`} (needs micromamba or SAMERUN_OTHER_NODE)`]: given
    ? () => given
    : micromamba && (() => (newest ??= installNewestNode())),
};

let inCheckout: Promise<AuditJson> | undefined;

beforeAll(() => keepPrebuild(process.execPath, projectRoot));

for (const [title, getNode] of Object.entries(NODES)) {
  describe.skipIf(!getNode).each(Object.keys(SOURCES))(`on ${title}, installed from %s`, (source) => {
    const text = "line\u2028and paragraph\u2029separators";
    let node: string;
    let cwd: string;

    async function audit(...args: string[]) {
      const out = join(tempFolder(), "audit");
      const result = JSON.parse(
        await run(node, cwd, ["npx", "--no", "samerun", "audit", ...args, "--out", out, "--json"]),
      );
      expect(readFileSync(join(out, "report.html"), "utf8")).toContain("</html>");
      return result;
    }

    beforeAll(async () => {
      node = await getNode();
      cwd = tempFolder({
        "package.json": '{"private": true, "type": "module"}',
        "program.ts": PROGRAM,
        "echo/echo.ts": ECHO,
        "echo.jsonl": jsonLines([chat("a", [["echo", text, { text }]])]),
      });
      await run(node, cwd, ["npm", "install", "--prefer-offline", await SOURCES[source]()]);
      await keepPrebuild(node, cwd);
    });

    it("audits its own traces", async () => {
      const { ladder, unreadable } = await audit("node_modules/samerun/traces");
      inCheckout ??= auditJson([join(projectRoot, "traces")]);
      expect({ ladder, unreadable }).toEqual({ ladder: (await inCheckout).ladder, unreadable: [] });
    });

    it.skipIf(!shared)("audits a BFCL archive (needs SAMERUN_ARCHIVES)", async () => {
      expect(rung(await audit(join(shared, "archives/bfcl/v4")), "materialized")).toEqual([12, 4, 0]);
    });

    it("audits an environment in TypeScript", async () => {
      const result = await audit("echo.jsonl", "--env", "echo/echo.ts", "--control", "H", ...sandboxFlags);
      expect(rung(result, "output", "H")).toEqual([1, 0, 0]);
    });

    it("has types that a strict program compiles against, library files included", async () => {
      const options = ["--strict", "--module", "nodenext", "--target", "es2023", "--lib", "es2023", "--types", "node"];
      await run(node, cwd, [join(projectRoot, "node_modules/.bin/tsc"), ...options, "program.ts"]);
      expect(await run(node, cwd, [node, "program.js"])).toBe("match true 1\n");
    });
  });
}
