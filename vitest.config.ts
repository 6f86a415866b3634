import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const MINUTE = 60_000;
const UNIT_FILES = "test/**/*.unit.test.ts";
const RELEASE_FILES = "test/release/**/*.test.ts";
const setup = "test/helpers/setup.ts";

const unit = {
  name: "unit",
  include: [UNIT_FILES],
  setupFiles: [setup, "test/helpers/unit-setup.ts"],
  // Files share a process, since loading the libraries anew for each would take longer than the tests.
  isolate: false,
  testTimeout: 2 * MINUTE,
  hookTimeout: 2 * MINUTE,
};

// These start real interpreters and install real packages; the product's own watchdog bounds each attempt.
const integration = {
  name: "integration",
  include: ["test/**/*.test.ts"],
  exclude: [UNIT_FILES, RELEASE_FILES],
  setupFiles: [setup],
  testTimeout: 10 * MINUTE,
  hookTimeout: 15 * MINUTE,
};

const release = {
  name: "release",
  include: [RELEASE_FILES],
  setupFiles: [setup],
  testTimeout: 60 * MINUTE,
  hookTimeout: 60 * MINUTE,
};

// The release tier takes hours, so a plain `vitest` must not find it.
const tiers = process.env.SAMERUN_RELEASE_TESTS === "1" ? [release] : [unit, integration];

/** The longest files, which would leave the other cores idle if they began last. */
const LONG_FILES =
  /appworld\/replay|-archives|tau-bench\/replay|formats\/audits|planted|faults\/|limits\/limits|probe\//;

class LongFilesFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isLong = ({ moduleId }: TestSpecification) => Number(LONG_FILES.test(moduleId));
    return (await super.sort(files)).toSorted((left, right) => isLong(right) - isLong(left));
  }
}

export default defineConfig({
  test: {
    projects: tiers.map((test) => ({ test })),
    // One more than there are cores, since a test often waits for an install, a server or a time-out.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    sequence: { sequencer: LongFilesFirst },
  },
});
