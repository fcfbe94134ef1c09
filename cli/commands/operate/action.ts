import type { Command } from "commander";
import { type ClusterFlags, withClusterFlags } from "../../cluster.ts";
import { type OutputFlags, outputOption } from "../../output.ts";
import { targetArgument } from "../../target.ts";
import { timeoutOption } from "../../wait.ts";

export interface ActionFlags extends ClusterFlags, OutputFlags {
  wait: boolean;
  timeout: number;
}

/** A command that acts on one resource and waits for the controller's answer. */
export function actionCommand(program: Command, name: string, description: string): Command {
  return withClusterFlags(program.command(name))
    .description(description)
    .addArgument(targetArgument())
    .option("--no-wait", "return once the request is stored")
    .addOption(timeoutOption("15m"))
    .addOption(outputOption());
}
