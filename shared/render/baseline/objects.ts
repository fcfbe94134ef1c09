import type { Baseline } from "../../api/baseline.ts";
import type { BaselineService, ServiceMount, ServicePort } from "../../api/baseline-service.ts";
import type { KubeObject } from "../../kube/object.ts";
import { buildAlias, buildWorkload } from "../workload/build.ts";
import { serviceName, withHash } from "../workload/text.ts";
import type { Mount, Port, Workload } from "../workload/workload.ts";

/** Who provides a service. Only a shared one is anything but `run`. */
export type Placement =
  /** A Deployment and a Service of this Baseline. */
  | "run"
  /** A name for the Service in the original's namespace. */
  | "alias"
  /** Somebody else's Service in this namespace. */
  | "borrowed"
  /** Nobody: it must not run here, and no one else runs it. */
  | "missing";

export function placementOf({ spec }: Baseline, service: BaselineService, runByOthers: boolean): Placement {
  if (!service.shared) return "run";
  if (runByOthers) return "borrowed";
  if (spec.previewOf) return "alias";
  return service.persistent || !service.image ? "missing" : "run";
}

export function missingNotice({ metadata: { namespace } }: Baseline, { name, persistent }: BaselineService): string {
  const why = persistent ? "declares a persistent claim, so it is never run on scratch storage" : "has no image";
  return `the Service ${namespace}/${name} is missing: the service is shared and ${why}; run it there yourself`;
}

export function objectsOf(
  baseline: Baseline,
  service: BaselineService,
  placement: Placement,
  clusterDomain: string,
): KubeObject[] {
  const workload = workloadOf(baseline, service);
  if (placement === "run") return buildWorkload(workload);
  const original = `${service.name}.${baseline.spec.previewOf?.namespace}.svc.${clusterDomain}`;
  return placement === "alias" ? [buildAlias(workload, original)] : [];
}

function workloadOf({ metadata, spec }: Baseline, service: BaselineService): Workload {
  const { name, image = "", command, args, workingDir, env, envFrom, resources, runAsUser, runAsGroup } = service;
  return {
    name,
    image,
    command,
    args,
    workingDir,
    env,
    envFrom,
    resources,
    runAsUser,
    runAsGroup,
    namespace: metadata.namespace ?? "default",
    labels: { "app.kubernetes.io/part-of": spec.application, "nezal.dev/application": spec.application },
    pullSecrets: service.imagePullSecrets?.map((secret) => secret.name),
    readOnlyRoot: true,
    replicas: service.replicas ?? 1,
    ports: (service.ports ?? []).map(portOf),
    readinessProbe: service.readinessProbe?.disabled ? undefined : service.readinessProbe,
    mounts: service.mounts?.map(mountOf),
  };
}

function portOf({ name, port, targetPort, protocol, transport }: ServicePort): Port {
  return {
    name: name ?? `${(transport ?? "TCP").toLowerCase()}-${port}`,
    port,
    targetPort,
    transport,
    appProtocol: protocol,
  };
}

/** A file is mounted on its own, so that the image's other files in its folder stay visible. */
function mountOf({ path, configMap, secret, mode, medium, sizeLimit }: ServiceMount): Mount {
  const volume = withHash(serviceName(path), path);
  const file = configMap ?? secret;
  if (!file) return { volume, path, source: { emptyDir: { medium, sizeLimit } } };
  const { name, key, optional } = file;
  const projection = { items: [{ key, path: key, mode }], optional };
  const source = configMap ? { configMap: { name, ...projection } } : { secret: { secretName: name, ...projection } };
  return { volume, path, source, subPath: key, readOnly: true };
}
