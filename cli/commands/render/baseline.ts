import { type Baseline, baselineResource } from "#shared/api/baseline.ts";
import { parseResource } from "#shared/api/parse.ts";
import { parseGit } from "#shared/policy/address.ts";
import { objectsOf } from "#shared/render/baseline/objects.ts";
import { place } from "#shared/render/baseline/placement.ts";
import { type Derived, resolveServices } from "#shared/render/baseline/services.ts";
import { planSource } from "#shared/render/baseline/source.ts";
import type { Offline, Renderer } from "./offline.ts";
import { withRepository } from "./repository.ts";

export const renderBaseline: Renderer = async (manifest, offline) => {
  const baseline = parseResource(baselineResource, manifest, offline.namespace);
  const { services, warnings } = resolveServices(await derive(baseline, offline), baseline.spec.services);
  const placed = await Promise.all(services.map((service) => place(baseline, service, offline.comparedWith)));
  return {
    objects: placed.flatMap((one) => objectsOf(baseline, one, offline.clusterDomain)),
    warnings: [...warnings, ...placed.flatMap(({ missing }) => missing ?? [])],
  };
};

async function derive(baseline: Baseline, offline: Offline): Promise<Derived | undefined> {
  const { source } = baseline.spec;
  if (!source) return undefined;
  const secret = source.secretRef && { ...source.secretRef, namespace: baseline.metadata.namespace ?? "default" };
  return withRepository(parseGit(source.url, source.ref), secret, offline, async (tree) =>
    (await planSource(tree, baseline, source, offline.signal)).derive(),
  );
}
