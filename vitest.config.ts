import { defineConfig } from "vitest/config";

// A suite's first `useTools` may have to fetch.
const hookTimeout = 300_000;

export default defineConfig({
  test: {
    // Integration tests mostly wait, so even two cores are better used by several files at once.
    maxWorkers: 3,
    projects: [
      {
        test: {
          name: "unit",
          include: ["{shared,webhook,controller,cli,hack,deploy}/**/*.test.ts"],
          globalSetup: "test/support/setup-tools.ts",
          testTimeout: 60_000,
          hookTimeout,
        },
      },
      {
        test: {
          name: "integration",
          include: ["test/**/*.test.ts"],
          exclude: ["test/e2e/**", "test/package/**", "test/faults/**"],
          globalSetup: "test/support/setup-cluster.ts",
          testTimeout: 180_000,
          hookTimeout,
          maxConcurrency: 8,
          expect: { poll: { timeout: 60_000, interval: 100 } },
        },
      },
    ],
  },
});
