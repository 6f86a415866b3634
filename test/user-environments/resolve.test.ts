import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { findInterpreter } from "../../src/replay/python/spec.js";
import { resolveUserEnvironment } from "../../src/replay/user/resolve.js";
import { InputError } from "../../src/support/errors.js";
import { tempFolder } from "../helpers/files.js";
import { hasSandbox } from "../helpers/machine.js";
import { attemptsOf, attemptsOfFile, javascript, python } from "./support.js";

beforeEach(() => vi.stubEnv("VIRTUAL_ENV", undefined));
afterEach(() => vi.unstubAllEnvs());

/** Makes a virtualenv, and gives its site-packages. */
function virtualenv(folder: string, base = "python3"): string {
  execFileSync(base, ["-m", "venv", "--without-pip", folder]);
  return join(folder, "lib", readdirSync(join(folder, "lib"))[0], "site-packages");
}

const outputOf = async (file: string) => (await (await attemptsOfFile(file))()).output;

test("the interpreter is --python's, else the active virtualenv's, else that of the project's .venv", async () => {
  const project = tempFolder({ "tools/env.py": "" });
  const [beside, active, named] = [join(project, ".venv"), tempFolder(), tempFolder()];
  for (const folder of [beside, active, named]) virtualenv(folder);
  const chosen = async (python?: string) =>
    (await resolveUserEnvironment({ env: join(project, "tools/env.py"), python })).command[0];
  expect(await chosen()).toBe(join(beside, "bin/python"));
  vi.stubEnv("VIRTUAL_ENV", active);
  expect(await chosen()).toBe(join(active, "bin/python"));
  expect(await chosen(named)).toBe(join(named, "bin/python"));
  vi.stubEnv("VIRTUAL_ENV", join(project, "gone"));
  await expect(chosen()).rejects.toThrow(/gone has no working bin\/python. Unset VIRTUAL_ENV/);
});

test("a virtualenv may reach its Python through a link that lies elsewhere", async () => {
  const project = tempFolder(python("", "return 'ran'"));
  const link = join(tempFolder(), "python3");
  symlinkSync((await findInterpreter()).executable, link);
  virtualenv(join(project, ".venv"), link);
  expect(await outputOf(join(project, "env.py"))).toBe("ran");
});

test.each([
  ["missing.py", "no such file"],
  ["folder.py", "not a file"],
  ["env.rb", "ends in none of .py"],
])("--env %s is refused", async (name, cause) => {
  const env = join(tempFolder({ "folder.py/env.py": "", "env.rb": "" }), name);
  const error = await resolveUserEnvironment({ env }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(new RegExp(`${name}: .*${cause}.*class Environment`));
});

describe("an environment can import", () => {
  test("its project's packages and data, and PYTHONPATH, in Python", async () => {
    vi.stubEnv("PYTHONPATH", tempFolder({ "extra.py": "NAME = 'extra'" }));
    const attempt = await attemptsOf({
      "evals/env.py": python("import app, extra, near", "return [app.DATA, extra.NAME, near.NAME]")["env.py"],
      "evals/near.py": "NAME = 'near'",
      "src/app/__init__.py": "import pathlib\nDATA = (pathlib.Path(__file__).parents[2] / 'data.txt').read_text()",
      "data.txt": "data",
      "pyproject.toml": "",
    });
    expect((await attempt()).output).toBe('["data", "extra", "near"]');
  });

  test("an editable Python install that an import hook finds", async () => {
    const elsewhere = tempFolder({ "edited.py": "NAME = 'edited'" });
    const project = tempFolder(python("import edited", "return edited.NAME"));
    const site = virtualenv(join(project, ".venv"));
    const finder = `import importlib.util\ndef find_spec(name, *_):\n  if name == "edited": return importlib.util.spec_from_file_location(name, "${elsewhere}/edited.py")`;
    writeFileSync(join(site, "edited_finder.py"), finder);
    writeFileSync(join(site, "edited.pth"), "import sys, edited_finder; sys.meta_path.append(edited_finder)\n");
    mkdirSync(join(site, "edited-1.dist-info"));
    writeFileSync(
      join(site, "edited-1.dist-info/direct_url.json"),
      JSON.stringify({ url: pathToFileURL(elsewhere), dir_info: { editable: true } }),
    );
    expect(await outputOf(join(project, "env.py"))).toBe("edited");
  });

  test("hoisted and workspace packages, from TypeScript under a shared tsconfig", async () => {
    const workspace = tempFolder({
      "tsconfig.base.json": "{}",
      "node_modules/hoisted/index.js": "module.exports = 'hoisted';",
      "packages/tools/package.json": '{"type": "module", "exports": "./index.ts"}',
      "packages/tools/index.ts": "export const name: string = 'linked';",
      "packages/my app/package.json": "{}",
      "packages/my app/tsconfig.json": '{"extends": "../../tsconfig.base.json"}',
      "packages/my app/src/env.ts": javascript(
        'import hoisted from "hoisted"; import { name } from "@our/tools";',
        "return [hoisted, name];",
      )["env.mjs"],
    });
    mkdirSync(join(workspace, "node_modules/@our"));
    symlinkSync("../../packages/tools", join(workspace, "node_modules/@our/tools"));
    expect(await outputOf(join(workspace, "packages/my app/src/env.ts"))).toBe('["hoisted","linked"]');
  });
});

test
  .runIf(hasSandbox)
  .each([
    python("import os, near", "return os.listdir(os.path.dirname(__file__))"),
    javascript('import fs from "node:fs";', "return fs.readdirSync(import.meta.dirname);"),
  ])("a file in the home folder sees only the source files there (needs bubblewrap and Python) %#", async (files) => {
  const interpreter = (await findInterpreter()).executable;
  const home = tempFolder({
    ...files,
    "near.py": "",
    "diary.txt": "",
    "src/other/notes": "",
    ".config/settings": "",
    ".git/HEAD": "",
  });
  const [name] = Object.keys(files);
  vi.stubEnv("HOME", home);
  const attempt = await attemptsOfFile(join(home, name), interpreter);
  expect(JSON.parse((await attempt()).output).sort()).toEqual([name, "near.py"]);
  const progress = vi.fn();
  await resolveUserEnvironment({ env: join(home, name), python: interpreter, progress });
  expect(progress).toHaveBeenCalledWith(expect.stringContaining("a folder of their own"));
});
