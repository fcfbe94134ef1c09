import type { Command } from "commander";
import type { Deployable, ObjectChange } from "#shared/api/deployable.ts";
import { annotations } from "#shared/api/names.ts";
import { Failure } from "#shared/failure.ts";
import type { KubeClient } from "#shared/kube/client.ts";
import { ignoring } from "#shared/kube/errors.ts";
import { nameOf, refOf } from "#shared/kube/object.ts";
import { requestRefresh } from "#shared/operations.ts";
import { describeChanges } from "../changes.ts";
import { type ClusterFlags, withCluster, withClusterFlags } from "../cluster.ts";
import { type OutputFlags, outputOption, print } from "../output.ts";
import { abbreviate } from "../revision.ts";
import { findTarget, reread, type Target, targetArgument } from "../target.ts";
import { timeoutOption, waitUntil } from "../wait.ts";

interface DiffFlags extends ClusterFlags, OutputFlags {
  refresh: boolean;
  timeout: number;
}

/** What a sync of one resource would do. */
export interface Difference {
  resource: string;
  revision?: string;
  /** The render that an approval would name. */
  objectHash?: string;
  changes: ObjectChange[];
  changeCount: number;
}

/** As `kubectl diff`. */
const exitStatus = { same: 0, different: 1, failed: 2 };

export function addDiff(program: Command): void {
  withClusterFlags(program.command("diff"))
    .description("show what a sync or an approval would change and prune; exits with 1 if anything, and 2 on an error")
    .addArgument(targetArgument())
    .option("--no-refresh", "show what the controller last found, rather than have it read the source again")
    .addOption(timeoutOption("2m"))
    .addOption(outputOption())
    .action(async (target: Target, flags: DiffFlags) => {
      process.exitCode = exitStatus.failed;
      const differences = await withCluster(flags, async (client, namespace) => [
        await reported(client, await findTarget(client, namespace, target), flags),
      ]);
      print(flags, differences, () => differences.flatMap(describe));
      process.exitCode = differences.some(isDifferent) ? exitStatus.different : exitStatus.same;
    });
}

async function reported(client: KubeClient, found: Deployable, flags: DiffFlags): Promise<Difference> {
  const resource = nameOf(refOf(found));
  const { status = {} } = flags.refresh ? await refreshed(client, found, flags.timeout) : found;
  const { syncStatus = "Unknown", changes = [], changeCount = changes.length } = status;
  if (syncStatus === "Unknown") {
    const why =
      status.conditions?.find(({ type }) => type === "Ready")?.message ?? "the controller has not seen it yet";
    throw new Failure("NotCompared", `${resource} cannot be compared with its source: ${why}`);
  }
  return { resource, revision: status.observedRevision, objectHash: status.pending?.objectHash, changes, changeCount };
}

async function refreshed(client: KubeClient, resource: Deployable, timeoutMs: number): Promise<Deployable> {
  const asked = await requestRefresh(client, resource).catch(ignoring(403));
  if (!asked) {
    console.error("warning: you may not ask for a refresh, so this is what the controller last found");
    return resource;
  }
  return waitUntil<Deployable>(timeoutMs, async () => {
    const current = await reread(client, resource);
    // Somebody else's later request serves us as well.
    const latest = current.metadata.annotations?.[annotations.refresh];
    const answered = [asked, latest].includes(current.status?.lastHandledRefresh ?? "");
    return answered ? { done: current } : { waiting: "the controller has not read the source again yet" };
  });
}

/** An object that is kept stays as it is. */
function isDifferent({ changes, changeCount }: Difference): boolean {
  return changeCount > changes.length || changes.some(({ action }) => action !== "Keep");
}

function describe({ resource, revision, objectHash, changes, changeCount }: Difference): string[] {
  if (changeCount === 0) return [];
  const facts = [resource, revision && `at ${revision}`, objectHash && `(render ${objectHash})`];
  return [abbreviate(facts.filter(Boolean).join(" ")), ...describeChanges(changes, changeCount)];
}
