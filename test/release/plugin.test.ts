import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { projectRoot, tempFolder } from "../helpers/files.js";
import { sandboxFlags } from "../helpers/machine.js";
import { keepPrebuild, prebuilds } from "./toolchains.js";

async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  // What `npm run` sets for this checkout must not steer an install elsewhere.
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(package|config_local_prefix)/.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    SAMERUN_CACHE: join(cwd, "cache"),
    npm_config_better_sqlite3_local_prebuilds: prebuilds,
  };
  const { stdout } = await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 28 }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

it("gives the example plug-in audit, explain and the report, installed beside the packed samerun", async () => {
  const cwd = tempFolder({ "package.json": '{"private": true}' });
  const tarballs = [];
  for (const folder of [projectRoot, join(projectRoot, "examples/plugin")]) {
    const printed = await run(folder, "npm", "pack", "--json", "--ignore-scripts", "--pack-destination", cwd);
    tarballs.push(join(cwd, /"filename": "(.*)"/.exec(printed)?.[1] ?? ""));
  }
  await keepPrebuild(projectRoot, process.versions.modules);
  await run(cwd, "npm", "install", "--prefer-offline", "--no-audit", ...tarballs);
  const samerun = async (...args: string[]) => JSON.parse(await run(cwd, "npx", "--no", "samerun", ...args, "--json"));
  const plugin = "samerun-plugin-carpark";

  const { ladder } = await samerun("audit", `node_modules/${plugin}/runs`, "--plugin", plugin, ...sandboxFlags);
  expect(ladder).toContainEqual({ contract: "observable", control: "N", match: 2, difference: 1, unknown: 0 });
  const { cases } = await samerun("explain", "audit");
  expect(cases[0]).toMatchObject({ id: "carpark/receipt", causes: [{ cause: "clock", grade: "restores" }] });
  expect(readFileSync(join(cwd, "audit/report.html"), "utf8")).toContain("carpark/receipt");

  const source = readFileSync(join(cwd, "node_modules", plugin, "index.js"), "utf8");
  writeFileSync(join(cwd, "plugin.mjs"), source);
  const strict = ["--strict", "--allowJs", "--checkJs", "--noEmit", "--module", "nodenext", "--types", "node"];
  await run(cwd, join(projectRoot, "node_modules/.bin/tsc"), ...strict, "--lib", "es2023", "plugin.mjs");
});
