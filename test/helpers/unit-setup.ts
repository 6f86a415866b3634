import { afterAll, vi } from "vitest";

// The command and every host are programs that run from dist. A test that starts none is quick, and needs no build.
vi.mock("node:child_process", async (importOriginal) => {
  const refuse = () => {
    throw new Error("A unit test starts no program. Move this test to a file whose name has no .unit in it.");
  };
  const starters = ["exec", "execFile", "execFileSync", "execSync", "fork", "spawn", "spawnSync"];
  return { ...(await importOriginal<object>()), ...Object.fromEntries(starters.map((name) => [name, refuse])) };
});

// The next file runs in this process, and must find nothing that this one changed.
afterAll(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  vi.resetModules();
});
