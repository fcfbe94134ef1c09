import { type Baseline, baselineResource } from "#shared/api/baseline.ts";
import { parseResource } from "#shared/api/parse.ts";
import { parseGit } from "#shared/policy/address.ts";
import { defaultClusterDomain } from "#shared/render/baseline/flags.ts";
import { missingNotice, objectsOf, placementOf } from "#shared/render/baseline/objects.ts";
import { type Derived, resolveServices } from "#shared/render/baseline/services.ts";
import { planSource } from "#shared/render/baseline/source.ts";
import type { Offline, Renderer } from "./offline.ts";
import { withRepository } from "./repository.ts";

/** With no cluster to ask, nobody else is taken to run a shared service. */
export const renderBaseline: Renderer = async (manifest, offline) => {
  const baseline = parseResource(baselineResource, manifest, offline.namespace);
  const { clusterDomain = defaultClusterDomain } = offline;
  const { services, warnings } = resolveServices(await derive(baseline, offline), baseline.spec.services);
  const placed = services.map((service) => ({ service, placement: placementOf(baseline, service, false) }));
  const missing = placed.filter(({ placement }) => placement === "missing");
  return {
    objects: placed.flatMap(({ service, placement }) => objectsOf(baseline, service, placement, clusterDomain)),
    warnings: [...warnings, ...missing.map(({ service }) => missingNotice(baseline, service))],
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
