import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { findProgram } from "../../src/support/programs.js";
import { causesOf, explainJson, graded } from "../explain/support.js";
import { auditJson, cliPath, samerun } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { hasPython, sandboxFlags } from "../helpers/machine.js";
import { chat } from "../helpers/runs.js";

const SHOPS = {
  "shop.py": (price: string) =>
    `class Environment:\n    def call(self, tool, arguments):\n        return "price ${price}"\n`,
  "shop.mjs": (price: string) => `export class Environment { call() { return "price ${price}"; } }\n`,
};
const archive = (prices: string[]) =>
  join(
    tempFolder({ "runs.jsonl": jsonLines(prices.map((price) => chat(price, [[`ask-${price}`, `price ${price}`]]))) }),
    "runs.jsonl",
  );
const audited = async (runs: string, ...more: string[]) =>
  (await auditJson([runs, "--control", "N", ...sandboxFlags, ...more])).out;

function everyFile(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  return paths.map((path) => [path, statSync(join(folder, path)).isFile() && readFileSync(join(folder, path), "hex")]);
}

describe.skipIf(!hasPython || !findProgram("git"))("--versions (needs Python and git)", () => {
  it.each(Object.entries(SHOPS))(
    "searches the git history of %s, and leaves the checkout alone",
    async (file, shop) => {
      const folder = tempFolder();
      const git = (...args: string[]) =>
        execFileSync("git", ["-C", folder, "-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
          encoding: "utf8",
        }).trim();
      let edits = 0;
      const commit = (text: string) => {
        writeFileSync(join(folder, file), text + "\n".repeat(edits++));
        git("add", ".");
        git("commit", "-qm", "Edit");
        return git("rev-parse", "--short=7", "HEAD");
      };
      git("init", "-qb", "main");
      // 11 holds for one commit only, with the same price on both sides of it.
      const [, , , back] = ["10", "10", "11", "10", "10"].map((price) => commit(shop(price)));
      const broken = commit("this does not ( parse");
      commit(shop("10"));
      git("checkout", "-qb", "branch");
      const [, raised] = ["10", "12", "12"].map((price) => commit(shop(price)));
      git("checkout", "-q", "main");
      git("merge", "-q", "--no-ff", "-m", "Merge", "branch");
      writeFileSync(join(folder, file), shop("13"));

      const out = await audited(archive(["10", "11", "12", "99"]), "--env", join(folder, file));
      const before = everyFile(folder);
      const explained = await explainJson([out, "--versions"], { SAMERUN_CACHE: tempFolder() });
      const found = (name: string) => causesOf(explained, name).map((cause) => [graded(cause), cause.where]);
      expect(found("10")).toEqual([["environment-version restores", raised]]);
      expect(found("11")).toEqual([["environment-version restores", back]]);
      expect(found("12")).toEqual([["environment-version restores", "uncommitted changes"]]);
      expect(found("99")).toEqual([["unexplained", undefined]]);
      expect(explained.skipped.map(({ version }) => version)).toContain(broken);
      expect(everyFile(folder)).toEqual(before);
    },
    600_000,
  );

  it("keeps its experiments and causes across Ctrl-C, and goes on from them", async () => {
    const folder = tempFolder();
    const git = (...args: string[]) =>
      execFileSync("git", ["-C", folder, "-c", "user.name=t", "-c", "user.email=t@example.com", ...args]);
    git("init", "-q");
    for (let price = 10; price < 40; price++) {
      writeFileSync(join(folder, "shop.py"), SHOPS["shop.py"](String(price)));
      git("add", ".");
      git("commit", "-qm", "Edit");
    }
    const env = { SAMERUN_CACHE: tempFolder() };
    const out = await audited(archive(["12"]), "--env", join(folder, "shop.py"));
    const child = spawn(process.execPath, [cliPath, "explain", out, "--versions"], { env: { ...process.env, ...env } });
    let said = "";
    child.stderr.on("data", (text) => {
      said += text;
      if (said.split("(1 kind of difference left)").length > 3 && !child.killed) child.kill("SIGINT");
    });
    expect((await once(child, "close"))[0]).toBe(130);
    expect(said).toContain(`samerun explain ${out} --versions goes on from them`);
    const stored = JSON.parse((await samerun(["report", out, "--json"])).stdout).explanations;
    expect(stored).toMatchObject([{ causes: [{ cause: "unexplained" }] }]);

    const rest = await explainJson([out, "--versions"], env);
    const whole = await explainJson([out, "--versions"], env);
    expect(rest.cases).toEqual(whole.cases);
    expect(causesOf(rest, "12").map(graded)).toEqual(["environment-version restores"]);
    expect(rest.experiments).toBeLessThan(whole.experiments - 10);
  });

  it("finds the release of a dependency, and lists one that will not import", async () => {
    const wheels = tempFolder();
    const build = `import sys, zipfile
for version, body in [("1.0", "PRICE = 10"), ("2.0", "raise ImportError('broken')"), ("3.0", "PRICE = 12")]:
    with zipfile.ZipFile(f"{sys.argv[1]}/samerun_tariff-{version}-py3-none-any.whl", "w") as wheel:
        info = f"samerun_tariff-{version}.dist-info"
        wheel.writestr("samerun_tariff.py", body + "\\ndef price():\\n    return PRICE\\n")
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\\nName: samerun-tariff\\nVersion: {version}\\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr(f"{info}/RECORD", "samerun_tariff.py,,\\n")`;
    execFileSync("python3", ["-c", build, wheels]);
    const env = {
      PIP_NO_INDEX: "1",
      PIP_FIND_LINKS: wheels,
      UV_OFFLINE: "1",
      UV_FIND_LINKS: wheels,
      SAMERUN_CACHE: tempFolder(),
    };
    const folder = tempFolder({
      "shop.py": `from samerun_tariff import price\n${SHOPS["shop.py"]("{price()}").replace('"price', 'f"price')}`,
    });
    const python = join(folder, ".venv/bin/python");
    execFileSync("python3", ["-m", "venv", join(folder, ".venv")]);
    execFileSync(python, ["-m", "pip", "install", "-q", "samerun-tariff"], { env: { ...process.env, ...env } });

    const out = await audited(archive(["10"]), "--env", join(folder, "shop.py"), "--python", python);
    const explained = await explainJson([out, "--versions"], env);
    expect(causesOf(explained, "10")).toMatchObject([
      { cause: "dependency-version", grade: "restores", restoredBy: ["samerun-tariff==1.0"] },
    ]);
    expect(explained.skipped).toContainEqual({
      version: "samerun-tariff==2.0",
      reason: expect.stringContaining("broken"),
    });
  }, 600_000);
});
