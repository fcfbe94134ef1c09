import { expect, it } from "vitest";
import { ExitError } from "../process.ts";
import { withScratch } from "../scratch.ts";
import { runRenderer } from "./program.ts";

const signal = new AbortController().signal;

it("lets a run pass those that take long", () =>
  withScratch(async (cwd) => {
    const slow = () => runRenderer("sh", ["-c", "until [ -e done ]; do sleep 0.1; done; echo slow"], { cwd, signal });
    const outputs = await Promise.all([slow(), slow(), runRenderer("touch", ["done"], { cwd, signal })]);
    expect(outputs).toEqual(["slow\n", "slow\n", ""]);
  }));

it("tells a refusal from a kill, which is tried again", async () => {
  await expect(runRenderer("sh", ["-c", "exit 1"], { signal })).rejects.toBeInstanceOf(ExitError);
  await expect(runRenderer("sh", ["-c", "kill -9 $$"], { signal })).rejects.toMatchObject({
    reason: "RenderFailed",
    retry: true,
  });
});
