import { relative } from "node:path";
import { expect, test } from "vitest";
import { call, startHost, withTools } from "./host.js";

const outputOf = async (files: Record<string, string>) => {
  const host = await startHost(files);
  return host.censor?.reason ?? (await host.attempt([call("run")])).outputs[0];
};

test.each(["module", "commonjs"])(
  "in a %s package it runs as its author's tools would, with its own lines",
  async (type) => {
    const host = await startHost({
      "env.ts": `import { roll, type Side } from "./dice.js";
      import { Kind } from "@/kinds";
      import limits from "./limits.json";
      import onlyImported from "only-imported";
      class Odd extends Error { static like = () => Odd; }
      export class Environment {
        constructor(private readonly task: object) {}
        call = async (tool: string): Promise<unknown> => [
          Kind.Fair, roll(limits.sides as Side) < 6, this.task, __dirname === import.meta.dirname, Odd.name,
          onlyImported, (await import([".", tool].join("/"))).late,
        ];
      }`,
      "dice.ts":
        "export type Side = number;\ninterface Unused {\n  a: 1;\n}\n\nexport const roll = (sides: Side) =>\n  Math.random() * sides;",
      "late.ts": "export const late: string = 'late';",
      "lib/kinds/index.ts": 'export enum Kind { Fair = "fair" }',
      "limits.json": '{"sides": 6}',
      "node_modules/only-imported/package.json": '{"exports": {"import": "./main.mjs"}}',
      "node_modules/only-imported/main.mjs": "export default 1;",
      "package.json": JSON.stringify({ type }),
      "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./lib/*"]}}}',
    });
    expect(host.censor).toBeUndefined();
    const names = (sources: object) => Object.keys(sources).map((path) => relative(host.folder, path));
    expect(names(host.loaded.provenance.sources).sort()).toEqual([
      "dice.ts",
      "env.ts",
      "lib/kinds/index.ts",
      "limits.json",
    ]);
    expect(host.loaded.methods).toEqual(["call"]);
    const { results, ended } = await host.attempt([call("late.ts")]);
    expect(results[0].output).toBe('["fair",true,{},true,"Odd",1,"late"]');
    expect(results[0].reads).toContainEqual({ source: "rng", api: "Math.random", where: "dice.ts:7", count: 1 });
    expect(names(ended.sources)).toEqual(["late.ts"]);
  },
);

test("a CommonJS package may import by name what only TypeScript can", async () => {
  const imports = 'import { one } from "computed"; import { two } from "./two.json"; import { three } from "./index";';
  const files = {
    "env.ts": withTools("run: () => [one, two, three]", imports),
    "index.ts": 'export { Three, three } from "./three";',
    "three.ts": "export type Three = 3; export const three: Three = 3;",
    "two.json": '{"two": 2}',
    "node_modules/computed/index.js": "module.exports = (() => ({ one: 1 }))();",
  };
  expect(await outputOf({ ...files, "package.json": "{}" })).toBe("[1,2,3]");
  expect(await outputOf(files)).toMatch(/env\.ts: .*Import a type with `import type`/);
});

test("await at the top level works in any package", async () => {
  expect(await outputOf({ "env.ts": withTools("run: () => one", "const one = await 1;"), "package.json": "{}" })).toBe(
    "1",
  );
});
