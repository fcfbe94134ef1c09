import type { Baseline } from "../../api/baseline.ts";
import type { BaselineService, ServiceMount, ServicePort } from "../../api/baseline-service.ts";
import type { KubeObject } from "../../kube/object.ts";
import { buildAlias, buildWorkload } from "../workload/build.ts";
import { serviceName, withHash } from "../workload/text.ts";
import type { Mount, Port, Workload } from "../workload/workload.ts";
import type { Placed } from "./placement.ts";

export function objectsOf(baseline: Baseline, { service, placement }: Placed, clusterDomain: string): KubeObject[] {
  const workload = workloadOf(baseline, service);
  if (placement === "run") return buildWorkload(workload);
  const original = `${service.name}.${baseline.spec.previewOf?.namespace}.svc.${clusterDomain}`;
  return placement === "alias" ? [buildAlias(workload, original)] : [];
}

function workloadOf({ metadata, spec }: Baseline, service: BaselineService): Workload {
  return {
    // The fields that describe the container have the same names and shapes in both.
    ...service,
    image: service.image ?? "",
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
