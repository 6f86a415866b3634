import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, it } from "vitest";
import { generateEnvironment } from "../explain/generated/environment.js";
import { causesOf, explainJson } from "../explain/support.js";
import { auditJson } from "../helpers/cli.js";
import { projectRoot, tempFolder } from "../helpers/files.js";
import { hasPython, sandboxFlags } from "../helpers/machine.js";

const [FIRST, COUNT] = (process.env.SAMERUN_SWEEP ?? "0+500").split("+").map(Number);
/** So many environments share one audit, and so its hosts. Each is a module of its own. */
const TOGETHER = 50;

const entryTo = (names: string[]) => `import ${names.join(", ")}

class Environment:
    def __init__(self, task):
        self.shop = globals()[task["shop"]].Shop()
    def call(self, tool, arguments):
        return getattr(self.shop, tool)(**arguments)
`;

async function explainTogether(shops: ReturnType<typeof generateEnvironment>[]) {
  const input = JSON.stringify(shops.map(({ recording }) => recording));
  const cwd = tempFolder({
    ...Object.fromEntries(shops.map(({ name, now }) => [`${name}.py`, now])),
    "shops.py": entryTo(shops.map(({ name }) => name)),
    "runs.jsonl": execFileSync("python3", [join(projectRoot, "test/explain/generated/record.py")], {
      input,
    }).toString(),
  });
  const env = { TZ: "UTC" };
  const { out } = await auditJson(["runs.jsonl", "--env", "shops.py", "--control", "N", ...sandboxFlags], { cwd, env });
  return explainJson([out], env);
}

it.skipIf(!hasPython)(
  `names no wrong cause, and 95% of the true ones, in ${COUNT} environments (needs Python)`,
  async () => {
    const all = Array.from({ length: COUNT }, (_, at) => generateEnvironment(FIRST + at));
    const [wrong, missed] = [[], []] as string[][];
    for (let start = 0; start < COUNT; start += TOGETHER) {
      const shops = all.slice(start, start + TOGETHER);
      const explained = await explainTogether(shops);
      for (const { name, truth } of shops) {
        const named = causesOf(explained, name).filter(({ cause }) => cause !== "unexplained");
        // The right cause on another line is a wrong one.
        const agree = (found, planted) =>
          found.cause === planted.cause && (!found.where || found.where === planted.where);
        for (const found of named.filter((each) => !truth.some((planted) => agree(each, planted))))
          wrong.push(`${name}: ${found.cause} ${found.grade} at ${found.where}, not ${JSON.stringify(truth)}`);
        for (const planted of truth.filter(({ cause }) => cause !== "unexplained"))
          if (!named.some((found) => agree(found, planted))) missed.push(`${name}: ${planted.cause}`);
      }
    }
    const planted = all.flatMap(({ truth }) => truth);
    const causes = planted.filter(({ cause }) => cause !== "unexplained").length;
    console.log(
      `${causes - missed.length} of ${causes} causes named, beside ${planted.length - causes} edits. Missed:`,
      missed,
    );
    expect(wrong).toEqual([]);
    expect(missed.length / causes).toBeLessThanOrEqual(0.05);
  },
);
