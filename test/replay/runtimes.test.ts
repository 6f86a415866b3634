import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { runtimeSpec } from "../../src/replay/python/runtime.js";
import { tempFolder } from "../helpers/files.js";
import { hasPython } from "../helpers/machine.js";

describe.skipIf(!hasPython)("runtimes (need Python)", () => {
  const requirements = join(tempFolder({ "pins.txt": "# nothing else\n" }), "pins.txt");
  const wanted = { distribution: "mpmath", version: "1.3.0", module: "mpmath", requirements };
  const adapter = { file: "/adapter.py", needsSandbox: false };

  afterEach(() => vi.unstubAllEnvs());

  it("install once, with progress, and an interpreter that has the package is used as it is", async () => {
    const cache = tempFolder();
    vi.stubEnv("SAMERUN_CACHE", cache);
    const messages: string[] = [];
    const progress = (message: string) => messages.push(message);
    const [spec] = await Promise.all([1, 2].map(() => runtimeSpec(wanted, adapter, { progress })));
    expect(spec?.name).toBe("mpmath==1.3.0");
    expect(messages[0]).toContain("Installing mpmath==1.3.0");

    messages.length = 0;
    await runtimeSpec(wanted, adapter, { progress });
    const own = await runtimeSpec({ ...wanted, version: "1.2.1" }, adapter, { python: spec?.command[0], progress });
    expect({ name: own.name, messages }).toEqual({ name: "mpmath==1.3.0", messages: [] });

    await expect(runtimeSpec(wanted, adapter, { runtime: "mpmath==999" })).rejects.toThrow(
      /could not install mpmath==999.*--python/s,
    );
    expect(readdirSync(join(cache, "runtimes"))).toHaveLength(1);
  });

  it.each([
    [{ runtime: "requests==2" }, /needs a release such as mpmath==VERSION/],
    [{ runtime: "--index-url=x" }, /needs a release/],
    [{ runtime: import.meta.dirname }, /holds no folder "mpmath"/],
    [{ python: "/no/python" }, /not found.*--python/],
  ])("refuse %j", async (options, message) => {
    await expect(runtimeSpec(wanted, adapter, options)).rejects.toThrow(message);
  });
});
