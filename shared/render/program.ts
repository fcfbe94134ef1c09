import { settlesWithin } from "../async.ts";
import { Failure } from "../failure.ts";
import { Lanes } from "../lanes.ts";
import { ExitError, type RunOptions, run } from "../process.ts";
import { limits } from "./limits.ts";

/**
 * Each helm holds some 46 MiB, so a commit that touches a whole fleet must not start one for every worker. Two keep pace
 * with the one thread that reads and applies their output.
 */
const turns = new Lanes(2);
/** A run that takes longer goes on without its turn, so that a slow chart holds up no other. */
const turnMs = 1000;

/** The output of helm or kustomize. Throws `ExitError` when the program refused its input. */
export async function runRenderer(
  program: string,
  args: readonly string[],
  options: Pick<RunOptions, "cwd" | "env" | "peer" | "signal">,
): Promise<string> {
  const { running } = await turns.run(options.peer ?? "", options.signal, async () => {
    const running = run(program, args, { ...options, timeoutMs: limits.programMs, maxOutputBytes: limits.totalBytes });
    await settlesWithin(running, turnMs);
    return { running };
  });
  try {
    return (await running).stdout.toString();
  } catch (error) {
    // Killed, as by a node short of memory: the same files may well render at the next try.
    throw error instanceof ExitError && error.wasKilled ? new Failure("RenderFailed", error.message) : error;
  }
}
