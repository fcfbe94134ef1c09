import { annotations } from "../api/names.ts";
import type { KubeClient } from "../kube/client.ts";
import { type KubeObject, refOf } from "../kube/object.ts";
import { isFromCrds } from "../render/helm/output.ts";
import { chartManifests } from "../render/helm/render.ts";
import { kustomizeObjects } from "../render/kustomize/build.ts";
import { distinctObjects } from "../render/manifests.ts";
import type { Rendered } from "../render/rendered.ts";
import type { ReleaseModule } from "./modules.ts";
import type { HelmSpec } from "./patch.ts";
import type { Values } from "./values.ts";

export interface ModuleRender extends Values {
  /** A `.tgz` with its dependencies inside. */
  chart: Uint8Array;
  /** Without it the module renders offline, as for a first install. */
  cluster?: KubeClient;
  upgrade?: boolean;
  signal: AbortSignal;
}

/** A module's objects: its chart's, through its postRenderers, with its commonMetadata. */
export async function renderModule({ spec }: ReleaseModule, request: ModuleRender): Promise<Rendered> {
  const { releaseName, targetNamespace: namespace, postRenderers = [] } = spec;
  const { manifests, warnings } = await chartManifests({
    ...request,
    values: [request.values],
    releaseName,
    namespace,
  });
  const crds = await crdsToApply(distinctObjects(manifests.filter(isFromCrds)), spec, request);
  let objects = distinctObjects(
    manifests.filter((manifest) => !isFromCrds(manifest)),
    namespace,
  );
  for (const { kustomize } of postRenderers) {
    const changesSomething = kustomize.patches?.length || kustomize.images?.length;
    if (changesSomething) objects = await kustomizeObjects(objects, kustomize, request.signal);
  }
  return { objects: [...crds, ...objects].map((object) => withCommonMetadata(object, spec)), warnings, chart: true };
}

function crdPolicy({ install, upgrade }: HelmSpec, upgrading: boolean | undefined) {
  if (upgrading) return upgrade?.crds ?? "Skip";
  return install?.crds ?? (install?.skipCRDs ? "Skip" : "Create");
}

/** Those under `crds/`. One that is left out stays in the cluster, as CRDs are never pruned. */
async function crdsToApply(
  crds: KubeObject[],
  spec: HelmSpec,
  { cluster, upgrade }: ModuleRender,
): Promise<KubeObject[]> {
  const policy = crdPolicy(spec, upgrade);
  if (policy === "Skip") return [];
  if (policy === "CreateReplace") return crds.map(takingOver);
  if (!upgrade) return crds;
  const live = await Promise.all(crds.map(async (crd) => cluster?.get(refOf(crd))));
  return crds.filter((_, index) => !live[index]);
}

function takingOver(crd: KubeObject): KubeObject {
  const { [annotations.ifAbsent]: _, ...others } = crd.metadata.annotations ?? {};
  return { ...crd, metadata: { ...crd.metadata, annotations: others } };
}

function withCommonMetadata(object: KubeObject, { commonMetadata = {} }: HelmSpec): KubeObject {
  const metadata = { ...object.metadata };
  for (const field of ["labels", "annotations"] as const) {
    if (commonMetadata[field]) metadata[field] = { ...metadata[field], ...commonMetadata[field] };
  }
  return { ...object, metadata };
}
