import { execFileSync } from "node:child_process";
import { it } from "vitest";
import { expectAirlineReference } from "../benchmarks/tau-bench/airline.js";
import { shared, tempFolder } from "../helpers/files.js";
import { unpackSource } from "../helpers/sources.js";

const checkout = process.env.SAMERUN_TAU_BENCH;

it.skipIf(!shared)("the airline runs agree with a native replay (needs SAMERUN_ARCHIVES)", () =>
  expectAirlineReference(unpackSource("tau-bench-7362a17"), "7362a17"),
);

it.skipIf(!checkout || !shared)(
  "the airline runs agree with a native replay at a later commit (needs SAMERUN_TAU_BENCH and SAMERUN_ARCHIVES)",
  async () => {
    const runtime = tempFolder();
    const archive = ["-C", checkout, "archive", "--prefix=tau_bench/", "59a200c:tau_bench"];
    execFileSync("tar", ["-x", "-C", runtime], { input: execFileSync("git", archive, { maxBuffer: 2 ** 28 }) });
    await expectAirlineReference(runtime, "59a200c");
  },
);
