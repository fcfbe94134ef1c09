import type { Command } from "commander";
import { command } from "#shared/service/flags.ts";
import { addCerts } from "./commands/certs.ts";
import { addDoctor } from "./commands/doctor.ts";
import { addInstall } from "./commands/install.ts";
import { addRender } from "./commands/render.ts";
import { addUninstall } from "./commands/uninstall.ts";

/** Each adds its commands to the program. */
const commands: ((program: Command) => void)[] = [addRender, addCerts, addInstall, addDoctor, addUninstall];

export function program(): Command {
  const holdfast = command("holdfast", "Continuous delivery for Kubernetes.");
  for (const add of commands) add(holdfast);
  return holdfast;
}
