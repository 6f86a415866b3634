import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { auditJson } from "../helpers/cli.js";
import { projectRoot, tempFolder } from "../helpers/files.js";
import { sandboxFlags } from "../helpers/machine.js";
import { pageText } from "../helpers/manual.js";
import { freePort } from "../helpers/processes.js";
import { pythonWith } from "./support.js";

const guide = pageText("docs/guides/environments.md") + pageText("examples/README.md");
const read = (path: string) => readFileSync(join(projectRoot, "examples", path), "utf8");

/** Runs the guide's own command for `environment`, on a copy of its example with a `.venv` that has `requirement`. */
async function follow(environment: string, requirement?: string, env = {}) {
  const command = guide
    .split("\n")
    .find((line) => line.startsWith("samerun audit") && line.includes(`--env examples/${environment}`));
  const cwd = tempFolder();
  const example = join("examples", environment.split("/")[0]);
  cpSync(join(projectRoot, example), join(cwd, example), {
    recursive: true,
    filter: (path) => !path.endsWith(".venv"),
  });
  if (requirement) symlinkSync(dirname(dirname(await pythonWith(requirement))), join(cwd, example, ".venv"));
  const args = [...command.split(" ").slice(2), "--jobs", "1", ...sandboxFlags];
  const { cases } = await auditJson(args, { cwd, env: { VIRTUAL_ENV: undefined, ...env } });
  return (contract: string, control = "N") =>
    Object.fromEntries(cases.map(({ id, controls }) => [id.split("/").at(-1), controls[control].contracts[contract]]));
}

test("the guide's Python shop is shown whole, in under 30 lines, and finds the changed price", async () => {
  expect(guide).toContain(read("shop/shop.py"));
  expect(read("shop/shop.py").split("\n").length).toBeLessThan(30);
  const results = await follow("shop/shop.py");
  expect(results("observable")).toEqual({ tea: "match", pot: "match", "old-price": "difference" });
});

test("the TypeScript shop is repeatable only when it is seeded", async () => {
  const results = await follow("shop/shop.ts");
  expect([results("repeatable"), results("repeatable", "U")]).toEqual([
    { "two-orders": "match" },
    { "two-orders": "difference" },
  ]);
});

test("async Python tools run in their package, with its own virtualenv", async () => {
  const results = await follow(
    "helpdesk/helpdesk/environment.py",
    /"(aiosqlite.*)"/.exec(read("helpdesk/pyproject.toml"))[1],
  );
  for (const contract of ["observable", "repeatable"])
    expect(results(contract)).toEqual({ closed: "match", "wrong-ticket": "match" });
});

test("Gymnasium is repeatable with a seed, and without one only under H (needs Python)", async () => {
  const results = await follow("gymnasium/cartpole.py", read("gymnasium/requirements.txt").trim());
  expect(results("repeatable")).toEqual({ seeded: "match", unseeded: "difference" });
  expect(results("repeatable", "H")).toEqual({ seeded: "match", unseeded: "match" });
});

const POSTGRES = "/usr/lib/postgresql";
const programs = existsSync(POSTGRES)
  ? readdirSync(POSTGRES)
      .map((version) => join(POSTGRES, version, "bin"))
      .find((bin) => existsSync(join(bin, "initdb")))
  : undefined;

/** A new server on loopback, until the test ends. PostgreSQL refuses to run as root. */
async function startPostgres(): Promise<string> {
  const folder = tempFolder();
  chmodSync(folder, 0o777);
  const options = { cwd: folder, stdio: "ignore", ...(process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {}) };
  const port = await freePort();
  execFileSync(
    join(programs, "initdb"),
    ["--no-sync", "--auth=trust", "--username=bank", "--no-locale", "--encoding=UTF8", "data"],
    options,
  );
  const server = spawn(
    join(programs, "postgres"),
    ["-D", "data", "-F", "-h", "127.0.0.1", "-p", String(port), "-k", ""],
    options,
  );
  const stopped = once(server, "exit");
  onTestFinished(async () => {
    server.kill("SIGQUIT");
    await stopped;
  });
  const url = `postgresql://bank@127.0.0.1:${port}/postgres`;
  await vi.waitFor(() => execFileSync(join(programs, "pg_isready"), ["-d", url]), { timeout: 120_000, interval: 300 });
  return url;
}

test.runIf(programs)(
  "each attempt gets a database of its own, and drops it (needs PostgreSQL and Python)",
  async () => {
    const url = await startPostgres();
    const psql = (...args: string[]) =>
      execFileSync(join(programs, "psql"), [url, "-XAtq", ...args], { encoding: "utf8" });
    psql("-f", join(projectRoot, "examples/postgres/template.sql"));
    const results = await follow("postgres/bank.py", read("postgres/requirements.txt").trim(), { DATABASE_URL: url });
    for (const contract of ["observable", "repeatable"])
      expect(results(contract)).toEqual({ "at-once": "match", "too-much": "match" });
    expect(psql("-c", "SELECT datname FROM pg_database WHERE datname LIKE 'bank%'")).toBe("bank_template\n");
  },
);
