import type { Command } from "commander";
import { command } from "#shared/service/flags.ts";
import { addCerts } from "./commands/certs.ts";
import { addRender } from "./commands/render.ts";

/** Each adds its commands to the program. */
const commands: ((program: Command) => void)[] = [addRender, addCerts];

export function program(): Command {
  const holdfast = command("holdfast", "Continuous delivery for Kubernetes.");
  for (const add of commands) add(holdfast);
  return holdfast;
}
