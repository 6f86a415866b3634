// Runs the commands of the README, the guides and the reference as typed, a page at a time, in one shell.
// install.test.ts runs the README's first block, and the studies' tests run their pages.
import { execFile } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { publishedTrees } from "../coding/support.js";
import { cliPath } from "../helpers/cli.js";
import { projectRoot, shared, tempFolder } from "../helpers/files.js";
import { hasSandbox } from "../helpers/machine.js";
import { blocksOf, filesOf, MANUAL } from "../helpers/manual.js";
import { freePort } from "../helpers/processes.js";
import { startRedis } from "../helpers/redis.js";
import { unpackSource } from "../helpers/sources.js";
import { chatLog, startApi } from "../http/support.js";
import { recordSession } from "../mcp/helpers.js";
import { calls, modelServer } from "../record/model-server.js";

interface Setting {
  variables?: Record<string, string>;
  /** Changes what cannot be typed here: an address, or a download that the published archives stand in for. */
  adapt?: (commands: string) => string;
  /** A command for the page's program, if it shows one. */
  afterwards?: string;
  prints: RegExp;
}

const provide = (cwd: string, name: string, archive: string) =>
  cpSync(join(shared, "archives", archive), join(cwd, name), { recursive: true });

function provideTau2(cwd: string): void {
  provide(cwd, "airline-gpt-4.1.json", "tau2-bench/airline-gpt-4.1.json");
  symlinkSync(unpackSource("tau2-bench-a2c0247"), join(cwd, "tau2-bench"));
}

const httpShop = (url: string) => `import os, urllib.request
class Environment:
    def __init__(self, task): pass
    def call(self, tool, arguments):
        request = urllib.request.Request("${url}/orders", headers={"Authorization": os.environ["SHOP_API_KEY"]})
        return str(urllib.request.urlopen(request).status)
`;

/** For each page: makes what its reader is said to have, and says what its commands must print. */
const PAGES: Record<string, (cwd: string) => Setting | Promise<Setting>> = {
  "README.md"(cwd) {
    provide(cwd, "bfcl", "bfcl/v3");
    return { adapt: (commands) => commands.replace(/^(npm|git) .*\n/gm, ""), prints: /545[\s\S]*leaked-state/ };
  },
  async "docs/guides/audit.md"() {
    const port = await freePort();
    const redis = await startRedis(port);
    onTestFinished(() => redis.kill());
    return { variables: { QUEUE: `redis://127.0.0.1:${port}` }, prints: /pay-and-text-1[\s\S]*rng/ };
  },
  "docs/guides/check.md": () => ({ prints: /price is 40, was 4/ }),
  "docs/guides/ci.md": () => ({ prints: /all are as recorded/ }),
  "docs/guides/coding-agents.md"(cwd) {
    provide(cwd, "trajectories/run.traj.json", "coding/mini-swe-agent-1/psf__requests-1766.traj.json");
    symlinkSync(publishedTrees().repo, join(cwd, "requests"));
    return { prints: /requests\/auth\.py/ };
  },
  "docs/guides/environments.md": () => ({ prints: /old-price/ }),
  "docs/guides/explain.md": () => ({ prints: /rng/ }),
  "docs/guides/frameworks.md": () => ({ prints: /(?:samerun-baseline\.json[\s\S]*){4}/ }),
  async "docs/guides/http.md"(cwd) {
    const api = await startApi();
    onTestFinished(() => void api.stop());
    mkdirSync(join(cwd, "runs"));
    writeFileSync(join(cwd, "runs/today.jsonl"), chatLog({ first: [["orders", {}, "200"]] }));
    writeFileSync(join(cwd, "shop.py"), httpShop(api.http));
    return { variables: { SHOP_API_KEY: "a-key-of-the-test" }, prints: /No change/ };
  },
  "docs/guides/installing.md": () => ({ prints: /ok +SQLite/ }),
  async "docs/guides/mcp.md"(cwd) {
    for (const name of ["notes", "notes-start"])
      cpSync(tempFolder({ "a.txt": "one" }), join(cwd, name), { recursive: true });
    const { text } = blocksOf("docs/guides/mcp.md").find(({ language }) => language === "json");
    const args: string[] = JSON.parse(text.replaceAll("/work", cwd)).args;
    const [options, server] = [args.slice(1, args.indexOf("--")), args.slice(args.indexOf("--") + 1)];
    await recordSession(options, server, [["read_text_file", { path: join(cwd, "notes/a.txt") }]], process.env);
    return { afterwards: "samerun admit audit --contract output", prints: /1 of 1/ };
  },
  "docs/guides/plugins.md": () => ({
    afterwards: "samerun show audit@1 today/2",
    prints: /3 runs, replayed on environment\.js[\s\S]*add/,
  }),
  "docs/guides/probes.md": () => ({ prints: /rng-alignment[\s\S]*hidden-state[\s\S]*second-login/ }),
  async "docs/guides/recording.md"() {
    const { baseUrl } = await modelServer([calls(["order", '{"item":"cocoa"}']), { content: "Done." }]);
    return {
      adapt: (commands) => commands.replace("http://127.0.0.1:8080/v1", baseUrl),
      afterwards: "node loop.mjs",
      prints: /Recorded 1 run[\s\S]*"finished":"milk"[\s\S]*Recorded 1 run[\s\S]*"item":"coffee"[\s\S]*success: true/,
    };
  },
  "docs/guides/reuse.md"(cwd) {
    provide(cwd, ".", "bfcl/v4");
    provideTau2(cwd);
    return { afterwards: "node repair.mjs", prints: /(?:It passes[\s\S]*){2}success: true/ };
  },
  "docs/benchmarks/agentdojo.md"(cwd) {
    provide(cwd, "runs/gpt-4o/banking", "agentdojo/runs/gpt-4o-2024-05-13/banking");
    return { prints: /16 / };
  },
  "docs/benchmarks/bfcl.md"(cwd) {
    provide(cwd, ".", "bfcl/v4");
    return { prints: /16 / };
  },
  "docs/benchmarks/tau-bench.md"(cwd) {
    provide(cwd, "gpt-4o-airline.json", "tau-bench/gpt-4o-airline.json");
    symlinkSync(unpackSource("tau-bench-7362a17"), join(cwd, "tau-bench"));
    provideTau2(cwd);
    return { prints: /200 [\s\S]*gpt-4\.1/ };
  },
  "docs/reference/cli.md": () => ({ afterwards: "node admitted.mjs", prints: /chats\/tea/ }),
  "docs/reference/formats.md": () => ({ prints: /3 runs/ }),
  "docs/reference/reports.md": () => ({ prints: /./ }),
};

/** A project that has installed samerun, with the examples and sample runs beside the page's own files. */
function projectFor(page: string): string {
  const cwd = tempFolder({ "package.json": "{}", ...filesOf(page) });
  const filter = (path: string) => !/\/(\.venv|logs)$/.test(path);
  for (const name of ["examples", "traces"])
    cpSync(join(projectRoot, name), join(cwd, name), { recursive: true, filter });
  mkdirSync(join(cwd, "node_modules/.bin"), { recursive: true });
  symlinkSync(projectRoot, join(cwd, "node_modules/samerun"));
  for (const name of ["ai", "zod"])
    symlinkSync(join(projectRoot, "node_modules", name), join(cwd, "node_modules", name));
  writeFileSync(join(cwd, "node_modules/.bin/samerun"), `#!/bin/sh\nexec node "${cliPath}" "$@"\n`, { mode: 0o755 });
  return cwd;
}

/** Any command that fails ends the script, unless its comment gives the code that it must exit with. */
function scriptOf(commands: string): string {
  const checked = commands.replace(/^(.+?) +# exits (\d).*/gm, 'code=0; $1 || code=$?; test "$$code" = $2');
  return `set -e\ntrap 'jobs -p | xargs -r kill' EXIT\n${checked}`;
}

const commandsOf = (page: string) => blocksOf(page).flatMap(({ language, text }) => (language === "sh" ? [text] : []));

it("has a test for every guide with commands", () => {
  const guides = MANUAL.filter((page) => page.includes("/guides/") && commandsOf(page).length > 0);
  expect(Object.keys(PAGES)).toEqual(expect.arrayContaining(guides));
});

it.skipIf(!shared || !hasSandbox).for(Object.keys(PAGES))(
  "%s (needs SAMERUN_ARCHIVES and bubblewrap)",
  async (page) => {
    const cwd = projectFor(page);
    const { variables, adapt = (commands) => commands, afterwards = "", prints } = await PAGES[page](cwd);
    const script = scriptOf(adapt(commandsOf(page).join("")) + afterwards);
    const PATH = [join(cwd, "node_modules/.bin"), process.env.PATH].join(delimiter);
    const env = { ...process.env, VIRTUAL_ENV: undefined, NO_COLOR: "1", PATH, ...variables };
    const { failure, stdout, stderr } = await new Promise<{ failure; stdout: string; stderr: string }>((resolve) => {
      const done = (failure, stdout, stderr) => resolve({ failure, stdout, stderr });
      execFile("bash", ["-xc", script], { cwd, env, maxBuffer: 2 ** 26 }, done).stdin.end();
    });
    expect(failure?.code, `${stdout.slice(-2000)}\n${stderr.slice(-2000)}`).toBeUndefined();
    expect(stdout).toMatch(prints);

    // Output that a page shows must be real. An ellipsis stands for what it leaves out.
    const shown = blocksOf(page).filter(({ language, title }) => language === "text" && !title);
    for (const piece of shown.flatMap(({ text }) => text.split(/[\n…]/))) expect(stdout).toContain(piece.trim());
  },
);
