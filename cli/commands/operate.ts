import { type Command, Option } from "commander";
import type { Deployable, Operation, OperationState } from "#shared/api/deployable.ts";
import { Failure } from "#shared/failure.ts";
import type { KubeClient } from "#shared/kube/client.ts";
import { nameOf, refOf } from "#shared/kube/object.ts";
import { answerTo, type OperationRequest, requestOperation } from "#shared/operations.ts";
import { describeChanges } from "../changes.ts";
import { withCluster } from "../cluster.ts";
import { print } from "../output.ts";
import { abbreviate } from "../revision.ts";
import { findTarget, reread, type Target } from "../target.ts";
import { waitUntil } from "../wait.ts";
import { type ActionFlags, actionCommand } from "./action.ts";

interface OperationFlags extends ActionFlags {
  revision?: string;
  hash?: string;
  pruneFirst?: boolean;
  freeze?: boolean;
}

export function addOperations(program: Command): void {
  const pruneFirst = new Option("--prune-first", "prune before applying, for when an old object blocks its successor");

  actionCommand(program, "sync", "apply what the source holds now")
    .addOption(pruneFirst)
    .action(operate((_, { pruneFirst }) => ({ kind: "Sync", pruneFirst })));

  actionCommand(program, "deploy", "resolve tags anew and apply the result, or apply a given revision")
    .option("--revision <revision>", "the commit, tag, digest or version to apply")
    .addOption(pruneFirst)
    .action(operate((_, { revision, pruneFirst }) => ({ kind: "Deploy", revision, pruneFirst })));

  actionCommand(program, "approve", "release a held sync")
    .option("--hash <hash>", "the render that you reviewed, as diff prints it (default: the one held now)")
    .addOption(pruneFirst)
    .action(
      operate((resource, { hash, pruneFirst }) => ({
        kind: "Approve",
        objectHash: heldRender(resource, hash),
        pruneFirst,
      })),
    );

  actionCommand(program, "rollback", "apply a recorded revision again; the source is not needed")
    .option("--revision <revision>", "one that history lists (default: the last healthy one before this)")
    .option("--freeze", "roll back even if the resource is frozen, and leave it frozen")
    .addOption(pruneFirst)
    .action(operate((_, { revision, freeze, pruneFirst }) => ({ kind: "Rollback", revision, freeze, pruneFirst })));

  actionCommand(program, "restart", "roll the pods of every workload").action(operate(() => ({ kind: "Restart" })));
}

function operate(request: (resource: Deployable, flags: OperationFlags) => OperationRequest) {
  return (target: Target, flags: OperationFlags): Promise<void> =>
    withCluster(flags, async (client, namespace) => {
      const found = await findTarget(client, namespace, target);
      const stored = await requestOperation(client, found, request(found, flags));
      const { operation } = stored.spec;
      if (!operation)
        throw new Failure(
          "OperationDropped",
          `the cluster dropped spec.operation: install Holdfast's CRD for ${stored.kind}`,
        );
      const subject = `${operation.kind} of ${nameOf(refOf(stored))}`;
      if (!flags.wait) return print(flags, stored, () => [`${subject} requested`]);

      const { resource, state } = await outcomeOf(client, stored, operation, flags.timeout);
      const { changes = [], changeCount } = resource.status ?? {};
      const verdict = `${subject} ${state.phase === "Held" ? "is held" : state.phase.toLowerCase()}${state.message ? `: ${state.message}` : ""}`;
      const lines = {
        Succeeded: [abbreviate(verdict)],
        Held: describeChanges(changes, changeCount),
        Failed: [],
        Running: [],
      };
      print(flags, resource, () => lines[state.phase]);
      if (state.phase !== "Succeeded") throw new Failure(state.phase, verdict);
    });
}

function outcomeOf(client: KubeClient, stored: Deployable, operation: Operation, timeoutMs: number): Promise<Outcome> {
  return waitUntil<Outcome>(timeoutMs, async () => {
    const resource = await reread(client, stored);
    const state = answerTo(resource, operation);
    if (state === "Queued") return { waiting: "the controller has not taken up the operation yet" };
    if (state === "Replaced") throw replaced(resource, operation);
    return state.phase === "Running" ? { waiting: state.message ?? "running" } : { done: { resource, state } };
  });
}

interface Outcome {
  resource: Deployable;
  state: OperationState;
}

function replaced({ spec, status }: Deployable, ours: Operation): Failure {
  const { kind, triggeredBy } =
    (spec.operation?.initiatedAt === ours.initiatedAt ? status?.operationState : spec.operation) ?? {};
  const successor = kind ? `a later ${kind}${triggeredBy ? ` by ${triggeredBy}` : ""}` : "an edit";
  return new Failure(
    "Replaced",
    `${successor} has replaced this ${ours.kind}: holdfast status shows where things stand`,
  );
}

/** The full hash to approve. It is fixed here, so that a commit that lands a moment later is not approved unseen. */
function heldRender(resource: Deployable, reviewed: string | undefined): string {
  const name = nameOf(refOf(resource));
  const { pending } = resource.status ?? {};
  if (!pending) throw new Failure("NothingHeld", `${name} holds no sync to approve`);
  if (reviewed !== undefined && reviewed !== pending.objectHash && reviewed !== abbreviate(pending.objectHash)) {
    const message = `${name} now holds the render ${abbreviate(pending.objectHash)}, not ${reviewed}: review it with holdfast diff`;
    throw new Failure("OtherRenderHeld", message);
  }
  return pending.objectHash;
}
