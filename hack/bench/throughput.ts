import { join } from "node:path";
import { mapConcurrently } from "#shared/async.ts";
import type { LocalCluster } from "../cluster/cluster.ts";
import { manifestText } from "../cluster/manifests.ts";
import { run } from "../run.ts";
import { connections, Fleet, type Layout, objectsOf } from "./fleet.ts";
import { type Figures, quiet, range, timed } from "./measure.ts";

/** Grows a fleet to a tenth, a half and all of its size, and compares the time for each further App. */
export async function benchGrowth(fleet: Fleet, size: number): Promise<Figures> {
  await fleet.growTo(size / 10);
  const perApp = async (to: number) => {
    await quiet(fleet.cluster);
    const added = to - fleet.size;
    return (await timed(() => fleet.growTo(to))) / added;
  };
  const [early, late] = [await perApp(size / 2), await perApp(size)];
  return { growth: late / early, growthMs: late, growthBaselineMs: early };
}

/** One commit changes every object of the fleet. The baseline makes the same change to twins of them, by hand. */
export async function benchFleet(fleet: Fleet): Promise<Figures> {
  const baseline = await applyDirectly(fleet, "twin");
  const ours = await rollOut(fleet);
  return { fleetRatio: ours / baseline, fleetMs: ours, fleetBaselineMs: baseline };
}

const kustomizeLayout: Layout = (name, version) => ({
  "all.yaml": objectsOf(name, version),
  "kustomization.yaml": "resources: [all.yaml]\n",
});

const chartLayout: Layout = (name, version) => ({
  "Chart.yaml": `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`,
  "values.yaml": `version: ${version}\n`,
  "templates/all.yaml": manifestText(objectsOf(name, "{{.Values.version}}")),
});

const renderers = {
  kustomize: { layout: kustomizeLayout, command: ["kustomize", "build"] },
  helm: { layout: chartLayout, command: ["helm", "template", "app"] },
};

/** The same for a fleet that needs a renderer. Its baseline also runs that program once for each App, two at a time. */
export async function benchRenderer(
  cluster: LocalCluster,
  name: keyof typeof renderers,
  size: number,
  signal: AbortSignal,
): Promise<Figures> {
  const {
    layout,
    command: [program = "", ...args],
  } = renderers[name];
  const fleet = await Fleet.prepare(cluster, name, size, layout, signal);
  await fleet.growTo(size);
  const applying = await applyDirectly(fleet, "twin");
  const render = (n: number) => run(program, [...args, join(fleet.repo.dir, fleet.nameOf(n))]);
  const rendering = await timed(() => mapConcurrently(range(0, size), 2, render));
  const ours = await rollOut(fleet);
  return {
    [`${name}Ratio`]: ours / (rendering + applying),
    [`${name}Ms`]: ours,
    [`${name}RenderMs`]: rendering,
    [`${name}ApplyMs`]: applying,
  };
}

async function rollOut(fleet: Fleet): Promise<number> {
  await quiet(fleet.cluster);
  const revision = await fleet.commit(range(0, fleet.size), 2);
  return timed(async () => {
    await fleet.push();
    await fleet.synced(revision);
    await fleet.check(2);
  });
}

async function applyDirectly(fleet: Fleet, prefix: string): Promise<number> {
  const { client } = fleet.cluster;
  const numbers = range(0, fleet.size);
  const namespaceOf = (n: number) => `${prefix}-${fleet.namespaceOf(n)}`;
  const objects = (version: number) => numbers.flatMap((n) => objectsOf(fleet.nameOf(n), version, namespaceOf(n)));
  for (const name of new Set(numbers.map(namespaceOf)))
    await client.create({ apiVersion: "v1", kind: "Namespace", metadata: { name } });
  await mapConcurrently(objects(1), connections, (object) => client.apply(object));
  await quiet(fleet.cluster);
  const changed = objects(2);
  return timed(async () => {
    await mapConcurrently(changed, connections, (object) => client.apply(object, { dryRun: true }));
    await mapConcurrently(changed, connections, (object) => client.apply(object));
  });
}
