import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "unit",
          include: ["{shared,webhook,controller,cli,hack,deploy}/**/*.test.ts"],
          globalSetup: "test/support/setup-tools.ts",
          testTimeout: 60_000,
          // A suite's first `useTools` may have to fetch.
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
