/** `npx` and `uvx` need the network and the home folder. They run once, outside the sandbox, to find the program. */
import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { promisify } from "node:util";
import { z } from "zod";
import { InputError, messageOf } from "../../support/errors.js";
import { shellCommand } from "../../support/text.js";
import { ancestors } from "../user/project.js";

const manifest = z.object({ bin: z.union([z.string(), z.record(z.string(), z.string())]) });
const UVX_VALUE_OPTIONS = /^(--from|--with|--python|-p|-w|--index|--default-index|--index-url|--exclude-newer)$/;
const REMEDY = "Install the server, and give --mcp its program.";

async function lastLineOf(words: string[]): Promise<string> {
  try {
    const { stdout } = await promisify(execFile)(words[0] ?? "", words.slice(1), { timeout: 600_000 });
    return stdout.trim().split("\n").at(-1) ?? "";
  } catch (error) {
    const cause = messageOf(error).trim().split("\n").slice(1, 4).join(" ") || messageOf(error);
    throw new InputError(`${shellCommand(words)} failed: ${cause}. ${REMEDY}`);
  }
}

function programOfPackage(folder: string, name: string): string | undefined {
  const bin = manifest.safeParse(JSON.parse(readFileSync(join(folder, "package.json"), "utf8"))).data?.bin;
  const script = typeof bin === "object" ? (bin[basename(name)] ?? Object.values(bin)[0]) : bin;
  return script && join(folder, script);
}

async function throughNpx(args: string[], cwd: string): Promise<string[]> {
  const at = args.findIndex((word) => !/^(-y|--yes|-q|--quiet|--no|--no-install|--)$/.test(word));
  const [wanted = "-", ...rest] = args.slice(at);
  if (at < 0 || wanted.startsWith("-")) throw new InputError(`--mcp takes "npx [-y] PACKAGE ARGUMENTS". ${REMEDY}`);
  const name = wanted.replace(/(.)@.*/, "$1");
  const find = (modules: string) => {
    const isPackage = existsSync(join(modules, name, "package.json"));
    const program = isPackage ? programOfPackage(join(modules, name), name) : join(modules, ".bin", name);
    return program && existsSync(program) ? [program] : [];
  };
  let [program] = name === wanted ? ancestors(cwd).flatMap((up) => find(join(up, "node_modules"))) : [];
  if (!program) {
    const consent = args.slice(0, at).some((word) => /^(-y|--yes)$/.test(word)) ? "--yes" : "--no";
    const path = await lastLineOf([
      "npm",
      "exec",
      consent,
      `--package=${wanted}`,
      "--",
      "node",
      "-p",
      "process.env.PATH",
    ]);
    [program] = path.split(delimiter).flatMap((bin) => (basename(bin) === ".bin" ? find(join(bin, "..")) : []));
  }
  if (!program) throw new InputError(`npx found no program in ${wanted}. ${REMEDY}`);
  return [program, ...rest];
}

async function throughUvx(uvx: string, args: string[]): Promise<string[]> {
  let at = 0;
  while (args[at]?.startsWith("-")) at += UVX_VALUE_OPTIONS.test(args[at] ?? "") ? 2 : 1;
  const [options, [wanted, ...rest]] = [args.slice(0, at), args.slice(at)];
  if (!wanted) throw new InputError(`--mcp takes "uvx [OPTIONS] PACKAGE ARGUMENTS". ${REMEDY}`);
  const from = options.some((word) => word.startsWith("--from"))
    ? []
    : ["--from", wanted.replace(/@(?=\d)/, "==").replace(/@latest$/, "")];
  const prefix = await lastLineOf([uvx, ...options, ...from, "python", "-c", "import sys; print(sys.prefix)"]);
  return [join(prefix, "bin", wanted.replace(/[@=<>~[].*/, "")), ...rest];
}

/** The command that a launcher would run, or `words` themselves. */
export async function pastLauncher(
  words: string[],
  cwd: string,
  progress?: (message: string) => void,
): Promise<string[]> {
  const [program = "", ...args] = words;
  const launcher = basename(program);
  if (launcher !== "npx" && launcher !== "uvx") return words;
  progress?.(`Finding the MCP server with ${launcher}`);
  return launcher === "npx" ? throughNpx(args, cwd) : throughUvx(program, args);
}
