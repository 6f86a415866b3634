import { defineConfig } from "vitest/config";

const release = process.env.SAMERUN_RELEASE_TESTS === "1";

export default defineConfig({
  test: {
    include: [release ? "test/release/**/*.test.ts" : "test/**/*.test.ts"],
    exclude: release ? [] : ["test/release/**"],
    setupFiles: ["test/helpers/setup.ts"],
    // Tests start real interpreters and install real packages; the product's own watchdog bounds each attempt.
    testTimeout: release ? 3_600_000 : 600_000,
    hookTimeout: release ? 3_600_000 : 900_000,
    maxWorkers: 2,
  },
});
