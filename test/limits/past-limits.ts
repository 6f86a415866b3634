/** For each limit, an input that is past it, and a way to run the command line under caps of the system's own. */
import { execFile } from "node:child_process";
import { appendFileSync, linkSync, mkdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect } from "vitest";
import type { LimitName } from "../../src/support/input-limits.js";
import { type CliResult, cliPath } from "../helpers/cli.js";
import { jsonLines, projectRoot, tempFolder } from "../helpers/files.js";
import { hasPython, sandboxFlags } from "../helpers/machine.js";
import { chat } from "../helpers/runs.js";

const MIB = 2 ** 20;
const MEMORY_KIB = 1_000_000;
/** Processor time, which a busy machine does not stretch. */
const CPU_SECONDS = 20;

const ENVIRONMENT = `export class Environment {
  call(tool, { size }) { return tool === "print" ? "x".repeat(size) : "ok"; }
}`;

// A JavaScript environment needs more than the memory cap just to send this much.
const STORING = `class Environment:
    def call(self, tool, arguments):
        self.size = arguments.get("size", 0)
        return "ok"
    def state(self): return {"text": ["x" * self.size]}
`;

const run = (id: string, ...call: Parameters<typeof chat>[1][number]) => jsonLines([chat(id, [call])]);
const GOOD = run("good", "look", "ok");
const ENV = ["--env", "tools.mjs"];

function writeRepeated(path: string, [before, piece, after]: string[], count: number): void {
  writeFileSync(path, before);
  for (let left = count; left > 0; left -= MIB) appendFileSync(path, piece.repeat(Math.min(left, MIB)));
  appendFileSync(path, after);
}

function serverOn(folder: string, fill: (data: string) => void): string[] {
  const data = join(folder, "data");
  mkdirSync(data);
  fill(data);
  const server = join(projectRoot, "node_modules/.bin/mcp-server-filesystem");
  return ["--mcp", `'${server}' '${data}'`, "--mcp-folder", data];
}

interface Past {
  limit: LimitName;
  what: string;
  /** A low value for quick tests. */
  lowered: number;
  /** Writes it at `path`, given the limit in bytes or its own unit. Gives any flags to use in place of `--env`. */
  write(path: string, limit: number, folder: string): unknown;
  /** It is no fault of one file or run, so the whole command is refused. */
  refusesAll?: boolean;
  skip?: boolean;
}

export const PAST_LIMITS: Past[] = [
  {
    limit: "file",
    what: "a file",
    lowered: 1,
    write(path, limit) {
      writeFileSync(path, run("big", "look", "ok"));
      truncateSync(path, limit + 1);
    },
  },
  {
    limit: "file",
    what: "a file whose format is forced",
    lowered: 1,
    write(path, limit) {
      writeFileSync(path, "");
      truncateSync(path, limit + 1);
      return [...ENV, "--input-format", "openai-chat"];
    },
  },
  {
    limit: "decompressed",
    what: "a gzip file",
    lowered: 1,
    write: (path, limit) => writeFileSync(path, Buffer.concat(Array(limit / MIB + 1).fill(gzipSync("\n".repeat(MIB))))),
  },
  {
    limit: "document",
    what: "pretty-printed JSON",
    lowered: 1,
    write: (path, limit) => writeRepeated(path, ["[\n", '  "\u4e00\u4e8c",\n', "  0\n]"], limit / 8),
  },
  {
    limit: "line",
    what: "a line",
    lowered: 1,
    write: (path, limit) => writeRepeated(path, ['{"messages":[', "[],", "0]}\n"], limit),
  },
  {
    limit: "nesting",
    what: "nested lists",
    lowered: 20,
    write: (path, limit) => writeRepeated(path, ['{"messages":', "[", "}\n"], limit * 10_000),
  },
  {
    limit: "steps",
    what: "a trace, many times over",
    lowered: 5,
    write(path, limit) {
      writeFileSync(path, jsonLines([{ samerun: 1, type: "run", id: "long" }]));
      for (let before = 0; before < limit * 3; before += limit) {
        const step = (_, at) => ({ type: "step", step: before + at + 1, tool: "look", arguments: {}, output: "ok" });
        appendFileSync(path, jsonLines(Array.from({ length: limit }, step)));
      }
    },
  },
  {
    limit: "steps",
    what: "a chat",
    lowered: 5,
    write: (path, limit) => writeFileSync(path, jsonLines([chat("long", Array(limit + 1).fill(["look", "ok"]))])),
  },
  {
    limit: "output",
    what: "an archived output",
    lowered: 1,
    write: (path, limit) => writeFileSync(path, run("big", "look", "x".repeat(limit + 1))),
  },
  {
    limit: "output",
    what: "a replayed output",
    lowered: 1,
    write: (path, limit) => writeFileSync(path, run("big", "print", "ok", { size: limit + 1 })),
  },
  {
    limit: "state",
    what: "a snapshot (needs Python)",
    lowered: 1,
    skip: !hasPython,
    write(path, limit, folder) {
      writeFileSync(path, run("big", "store", "ok", { size: limit + MIB }));
      writeFileSync(join(folder, "storing.py"), STORING);
      return ["--env", "storing.py"];
    },
  },
  {
    limit: "folder",
    what: "a server's folder",
    lowered: 1,
    refusesAll: true,
    write: (_, limit, folder) =>
      serverOn(folder, (data) => {
        writeFileSync(join(data, "big"), "");
        truncateSync(join(data, "big"), limit + 1);
      }),
  },
  {
    limit: "entries",
    what: "a server's files",
    lowered: 5,
    refusesAll: true,
    write: (_, limit, folder) =>
      serverOn(folder, (data) => {
        // Links are quicker to make than files, but a file can have only so many.
        for (let index = 0; index <= limit; index++) {
          const [path, first] = [index, index - (index % 1000)].map((name) => join(data, String(name)));
          if (path === first) writeFileSync(path, "");
          else linkSync(first, path);
        }
      }),
  },
  {
    limit: "mask",
    what: "a pattern that backtracks",
    lowered: 1,
    refusesAll: true,
    write(path, _, folder) {
      writeFileSync(path, run("slow", "look", `${"a".repeat(60)}!`));
      const contract = { name: "mine", checks: ["output"], masks: [{ name: "slow", pattern: "(a+)+$" }] };
      writeFileSync(join(folder, "mine.json"), JSON.stringify(contract));
      return [...ENV, "--contract", "mine.json"];
    },
  },
];

function capped(args: string[], cwd: string): Promise<CliResult> {
  const script = `ulimit -d ${MEMORY_KIB}; ulimit -t ${CPU_SECONDS}; exec "$@"`;
  return new Promise((done) => {
    execFile("sh", ["-c", script, "sh", process.execPath, cliPath, ...args], { cwd }, (error, stdout, stderr) =>
      done({ code: error ? Number(error.code ?? Number.NaN) : 0, stdout, stderr }),
    );
  });
}

/** The refusal names the option that raises the limit, and a good file beside the bad one is still audited. */
export async function expectRefusal(past: Past, limit: number, flags: string[] = []): Promise<void> {
  const cwd = tempFolder({ "tools.mjs": ENVIRONMENT, "runs/good.jsonl": GOOD });
  const given = past.write(join(cwd, "runs/big.jsonl"), limit, cwd);
  const options = [...(Array.isArray(given) ? given : ENV), "--control", "N", "--repeat", "1", ...sandboxFlags];
  const { code, stdout, stderr } = await capped(["audit", "runs", ...options, ...flags], cwd);
  expect({ code, stderr }).toMatchObject({ code: past.refusesAll ? 2 : 0 });
  const reported = past.refusesAll ? stderr : readFileSync(join(cwd, "audit/AUDIT.md"), "utf8");
  expect(reported.replaceAll("\\", "")).toContain(`--limit ${past.limit}=N raises it`);
  if (!past.refusesAll) expect(stdout).toMatch(/^\W*output\W+[12]\b/m);
}
