import type { Command } from "commander";
import { command } from "#shared/service/flags.ts";
import { addCatalog } from "./commands/catalog.ts";
import { addCerts } from "./commands/certs.ts";
import { addCheck } from "./commands/check.ts";
import { addDiff } from "./commands/diff.ts";
import { addDoctor } from "./commands/doctor.ts";
import { addDump } from "./commands/dump.ts";
import { addDown } from "./commands/down.ts";
import { addFreeze } from "./commands/freeze.ts";
import { addHistory } from "./commands/history.ts";
import { addInstall } from "./commands/install.ts";
import { addOperations } from "./commands/operate.ts";
import { addPack } from "./commands/pack.ts";
import { addRender } from "./commands/render.ts";
import { addStatus } from "./commands/status.ts";
import { addUninstall } from "./commands/uninstall.ts";
import { addUp } from "./commands/up.ts";

/** Each adds its commands to the program. */
const commands: ((program: Command) => void)[] = [
  addStatus,
  addDiff,
  addHistory,
  addOperations,
  addFreeze,
  addRender,
  addUp,
  addDown,
  addCheck,
  addPack,
  addDump,
  addCatalog,
  addCerts,
  addInstall,
  addDoctor,
  addUninstall,
];

export function program(): Command {
  const holdfast = command("holdfast", "Continuous delivery for Kubernetes.");
  for (const add of commands) add(holdfast);
  return holdfast;
}
