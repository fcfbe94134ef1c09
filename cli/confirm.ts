import { createInterface } from "node:readline";
import { Failure } from "#shared/failure.ts";

/** Returns only on a yes. */
export async function confirm(question: string): Promise<void> {
  if (!process.stdin.isTTY) throw new Failure("NotConfirmed", "there is no terminal to ask on: pass --yes to go on");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    // Ctrl-C, Ctrl-D and a hang-up close it, and leave the question open.
    terminal.once("close", () => resolve("")).question(`${question} [y/N] `, resolve);
  });
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new Failure("NotConfirmed", "nothing was changed");
}
