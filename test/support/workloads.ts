import { type KubeObject, refOf } from "#shared/kube/object.ts";
import { type ClusterAccess, eventually } from "./index.ts";
import { conditionOf } from "./sync.ts";

type Fields = Record<string, any>;
type Loose = KubeObject & Fields;

export function warbleApp(namespace: string, name: string, spec: Fields = {}): Loose {
  return {
    apiVersion: "warble.io/v1alpha1",
    kind: "WarbleApp",
    metadata: { namespace, name },
    spec: { image: "registry.example/api:1", ...spec },
  };
}

export function baseline(namespace: string, spec: Fields, name = "main"): Loose {
  return {
    apiVersion: "nezal.dev/v1alpha1",
    kind: "Baseline",
    metadata: { namespace, name },
    spec: { application: "shop", ...spec },
  };
}

const apiVersions: Record<string, string> = {
  Deployment: "apps/v1",
  Ingress: "networking.k8s.io/v1",
  HorizontalPodAutoscaler: "autoscaling/v2",
  InferenceService: "serving.kserve.io/v1beta1",
  PodMonitor: "monitoring.coreos.com/v1",
};

export const refTo = (kind: string, namespace: string, name: string) => ({
  apiVersion: apiVersions[kind] ?? "v1",
  kind,
  namespace,
  name,
});

/** Reads and waits on one cluster. */
export function lookAt({ client }: ClusterAccess) {
  const get = (kind: string, namespace: string, name: string) => client.get<Loose>(refTo(kind, namespace, name));

  /** The resource, once its current generation has the condition with this status or reason. */
  const when = (resource: KubeObject, type: string, wanted = "True") =>
    eventually(async () => {
      const live = (await client.get<Loose>(refOf(resource)))!;
      const { status, reason } = conditionOf(live, type) ?? {};
      if (live.status.observedGeneration === live.metadata.generation && [status, reason].includes(wanted)) return live;
      throw new Error(`${type} is not ${wanted}: ${JSON.stringify(live.status.conditions)}`);
    });

  return {
    get,
    when,
    ready: async (resource: KubeObject) => when(await client.apply(resource), "Ready"),
    gone: (kind: string, namespace: string, name: string) =>
      eventually(async () => !(await get(kind, namespace, name))),
    container: async (namespace: string, name: string) =>
      (await get("Deployment", namespace, name))?.spec.template.spec.containers[0],
  };
}
