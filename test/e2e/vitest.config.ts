import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** By name, with the file that removes the installation at the end. */
class UninstallLast extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const key = ({ moduleId }: TestSpecification) => `${Number(moduleId.endsWith("uninstall.test.ts"))}${moduleId}`;
    return files.toSorted((a, b) => key(a).localeCompare(key(b)));
  }
}

export default defineConfig({
  test: {
    include: ["test/e2e/*.test.ts"],
    globalSetup: "test/e2e/setup.ts",
    // Files restart and upgrade the one installation, so they take turns.
    fileParallelism: false,
    sequence: { sequencer: UninstallLast },
    reporters: "verbose",
    testTimeout: 600_000,
    hookTimeout: 600_000,
    expect: { poll: { timeout: 180_000, interval: 500 } },
  },
});
