import { realpathSync } from "node:fs";
import { posix } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { type EnvironmentProvider, InputError, type Plugin, validate } from "../../plugin.js";
import { miniSweAgentFormat } from "./mini-swe-agent/format.js";
import { repositoryAt } from "./repository.js";
import { withShellTool } from "./shell-tool.js";
import { withStart } from "./start.js";

/** Python files are not built, so they stay in src. */
const ADAPTER = fileURLToPath(new URL("../../../src/plugins/shell/shell_adapter.py", import.meta.url));

/** Seconds. An archive may ask for no more than this for a command, and a test command gets as much. */
const LONGEST_COMMAND = 600;
const TO_KILL_A_COMMAND = 10;

const runtimeSettings = z.object({
  cwd: z.string().regex(/^\/[^\0:]{0,1000}$/, "expected an absolute path; give one with --set cwd=PATH"),
  command_timeout: z.number().positive().default(50),
  refusal: z.string().optional(),
});

const provider: EnvironmentProvider = {
  name: "shell",
  runtimeSettings: Object.keys(runtimeSettings.shape),
  archivedSettings: ["cwd"],
  adopt(trace, options) {
    if (trace.environment === "shell") return withStart(trace, options);
    const { shellTool } = options;
    if (shellTool === undefined || trace.environment !== undefined) return undefined;
    return withStart(withShellTool(trace, shellTool), options);
  },
  async resolve({ settings }, { repo, testCommand }) {
    if (settings.refusal !== undefined) throw new InputError(String(settings.refusal));
    const { cwd, command_timeout } = validate(runtimeSettings, settings, "the run's settings");
    const repository = repo === undefined ? undefined : await repositoryAt(repo);
    const [start = repo, ...borrowed] = repository?.objects ?? [];
    const longest = testCommand === undefined ? Math.min(command_timeout, LONGEST_COMMAND) : LONGEST_COMMAND;
    return {
      name: "shell",
      file: ADAPTER,
      confined: { folder: posix.resolve(cwd), start },
      readable: repository ? [...borrowed, repository.shallow] : [],
      variables: {
        ...(repo !== undefined && { SAMERUN_CHECKOUT: realpathSync(repo) }),
        ...(repository && { SAMERUN_REPOSITORY: JSON.stringify(repository, ["branch", "shallow"]) }),
        ...(testCommand !== undefined && { SAMERUN_TEST_COMMAND: testCommand }),
      },
      limits: { stepTimeout: longest + TO_KILL_A_COMMAND, attemptTimeout: 1800, grace: 1 },
      stateInMemory: true,
      snapshotEachStep: true,
    };
  },
  hints: ({ archived }) =>
    archived.patch === undefined
      ? []
      : ["An equal patch proves nothing about the tests. Only --test-command runs them, and gives a verdict."],
};

export const shell: Plugin = { name: "shell", apiVersion: 1, formats: [miniSweAgentFormat], environments: [provider] };
