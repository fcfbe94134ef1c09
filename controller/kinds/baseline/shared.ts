import type { Baseline } from "#shared/api/baseline.ts";
import type { BaselineService } from "#shared/api/baseline-service.ts";
import { annotations } from "#shared/api/names.ts";
import type { KubeClient } from "#shared/kube/client.ts";
import { serviceKind } from "#shared/kube/kinds.ts";
import { nameOf, refOf } from "#shared/kube/object.ts";
import { missingNotice, type Placement, placementOf } from "#shared/render/baseline/objects.ts";

export interface Placed {
  service: BaselineService;
  placement: Placement;
  /** Why nothing answers under its name, if nothing does. */
  missing?: string;
}

/** Finds out who provides a service. */
export async function place(baseline: Baseline, service: BaselineService, client: KubeClient): Promise<Placed> {
  const serviceIn = (namespace: string | undefined) => client.get({ ...serviceKind, namespace, name: service.name });
  const live = service.shared ? await serviceIn(baseline.metadata.namespace) : undefined;
  const isOthers = live !== undefined && live.metadata.annotations?.[annotations.owner] !== nameOf(refOf(baseline));
  const placement = placementOf(baseline, service, isOthers);
  if (placement === "missing") return { service, placement, missing: missingNotice(baseline, service) };
  const original = baseline.spec.previewOf?.namespace;
  if (placement !== "alias" || (await serviceIn(original))) return { service, placement };
  return {
    service,
    placement,
    missing: `the Service ${original}/${service.name}, which this preview shares, is missing`,
  };
}

/** Other people's Services are not watched, so we look again: soon while one is missing, and now and then otherwise. */
export function recheckMs(placed: readonly Placed[]): number | undefined {
  if (placed.some(({ missing }) => missing)) return 5000;
  return placed.some(({ placement }) => placement !== "run") ? 60_000 : undefined;
}
