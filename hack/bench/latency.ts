import { join } from "node:path";
import { Informer } from "#shared/kube/informer.ts";
import { withScratch } from "#shared/scratch.ts";
import { run } from "../run.ts";
import { Fleet, objectsOf, rawLayout, until } from "./fleet.ts";
import { type Figures, percentile, quiet, range, timed } from "./measure.ts";

const deployments = { apiVersion: "apps/v1", kind: "Deployment" };
const settleMs = 150;

/** From a push until the change is in the cluster, for an App with a repository of its own beside the fleet. */
export async function benchPush({ cluster }: Fleet, samples: number, signal: AbortSignal): Promise<Figures> {
  const single = await Fleet.prepare(cluster, "single", 1, rawLayout, signal);
  await single.growTo(1);
  const twin = await cluster.namespace("twin");
  const [ours, baseline]: [number[], number[]] = [[], []];
  for (const version of range(2, 2 + samples)) {
    const revision = await single.commit([0], version);
    await quiet(cluster, settleMs);
    ours.push(await timed(() => single.push().then(() => single.synced(revision))));
    await quiet(cluster, settleMs);
    const byHand = async (dir: string) => {
      await run("git", ["clone", "--depth=1", single.repo.url, dir], {
        env: { GIT_SSL_CAINFO: cluster.info.pki.caFile },
      });
      await cluster.kubectl(["apply", "--server-side", "-n", twin, "-f", join(dir, single.nameOf(0))]);
    };
    baseline.push(await withScratch((dir) => timed(() => byHand(dir))));
  }
  await single.check(1 + samples);
  return compared("push", ours, baseline);
}

/** From an edit until it is reverted, each time on another App of the fleet. */
export async function benchHeal(fleet: Fleet, samples: number, signal: AbortSignal): Promise<Figures> {
  const { cluster } = fleet;
  const twin = await cluster.namespace("twin");
  const live = new Informer(cluster.client, deployments, { labelSelector: "holdfast.dev/managed", metadataOnly: true });
  void live.run(signal);
  await live.synced;
  const [ours, baseline]: [number[], number[]] = [[], []];
  for (const n of range(0, samples).map((sample) => Math.floor((sample * fleet.size) / samples))) {
    const [namespace, name] = [fleet.namespaceOf(n), fleet.nameOf(n)];
    const edit = (where: string) =>
      cluster.client.patch(
        { ...deployments, namespace: where, name },
        { metadata: { labels: { version: "edited" } } },
        { manager: "kubectl-edit" },
      );
    await quiet(cluster, settleMs);
    let edited = false;
    const reverted = until(live, ({ key, current }) => {
      if (key !== `${namespace}/${name}`) return false;
      const isEdited = current?.metadata.labels?.version === "edited";
      edited ||= isEdited;
      return edited && !isEdited;
    });
    ours.push(await timed(() => Promise.all([edit(namespace), reverted])));

    const objects = objectsOf(name, 2, twin);
    for (const object of objects) await cluster.client.apply(object, { manager: "kubectl" });
    await edit(twin);
    await quiet(cluster, settleMs);
    baseline.push(await timed(() => cluster.apply(objects, "--server-side", "--force-conflicts")));
  }
  return compared("heal", ours, baseline);
}

function compared(name: string, ours: number[], baseline: number[]): Figures {
  const [slow, slowBaseline] = [percentile(ours, 95), percentile(baseline, 95)];
  return { [`${name}Ratio`]: slow / slowBaseline, [`${name}Ms`]: slow, [`${name}BaselineMs`]: slowBaseline };
}
