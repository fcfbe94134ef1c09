import type { Command } from "commander";
import type { Deployable } from "#shared/api/deployable.ts";
import { nameOf, refOf } from "#shared/kube/object.ts";
import { setFreeze } from "#shared/operations.ts";
import { withCluster } from "../cluster.ts";
import { print } from "../output.ts";
import { findTarget, reread, type Target } from "../target.ts";
import { waitUntil } from "../wait.ts";
import { type ActionFlags, actionCommand } from "./operate/action.ts";

export function addFreeze(program: Command): void {
  actionCommand(program, "freeze", "stop every write, self-heal included; drift and health are still reported").action(
    freezing(true),
  );
  actionCommand(program, "unfreeze", "let syncs and self-heal go on").action(freezing(false));
}

function freezing(freeze: boolean) {
  return (target: Target, flags: ActionFlags): Promise<void> =>
    withCluster(flags, async (client, namespace) => {
      const stored = await setFreeze(client, await findTarget(client, namespace, target), freeze);
      // Until the controller has seen the change, a write that it had begun may still land.
      const seen = (): Promise<Deployable> =>
        waitUntil<Deployable>(flags.timeout, async () => {
          const current = await reread(client, stored);
          const hasSeen = (current.status?.observedGeneration ?? 0) >= (stored.metadata.generation ?? 0);
          return hasSeen
            ? { done: current }
            : { waiting: `spec.freeze is ${freeze}, but the controller has not seen that yet` };
        });
      print(flags, flags.wait ? await seen() : stored, () => [
        `${nameOf(refOf(stored))} ${freeze ? "frozen" : "unfrozen"}`,
      ]);
    });
}
