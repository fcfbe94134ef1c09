import type { App } from "../api/app.ts";
import type { EnvVar, ImageSource, StoreReference } from "../api/app-image.ts";
import type { ResourceRequirements } from "../api/fields.ts";
import type { JsonObject } from "../json.ts";
import { secretKind } from "../kube/kinds.ts";
import type { KubeObject } from "../kube/object.ts";
import { buildWorkload, metadataOf, urlOf } from "./workload/build.ts";
import { literal, serviceName } from "./workload/text.ts";
import type { Autoscaling, Workload } from "./workload/workload.ts";

/**
 * On the Secret for `env[].store`: where each of its keys comes from, as JSON. The Secret is rendered empty and filled
 * when it is applied, so no record holds a stored value and no rollback restores one.
 */
export const storeAnnotation = "holdfast.dev/store";
export type StoreReferences = Record<string, StoreReference>;

type Probe = NonNullable<NonNullable<ImageSource["workload"]>["probe"]>;

const defaultRequests = { cpu: "100m", memory: "128Mi" };

/** What an Image App runs. `image` is the whole reference for the pods. */
export function renderImage(app: App, source: ImageSource, image: string): { objects: KubeObject[]; url?: string } {
  const { port = 80, replicas = 1, env = [], resources, probe } = source.workload ?? {};
  const { ingress, autoscaling, pullSecretRef } = source;
  const name = serviceName(app.metadata.name);
  const storeSecret = `${name}-store`;
  const workload: Workload = {
    name,
    namespace: app.spec.destination.namespace,
    image,
    pullSecrets: pullSecretRef ? [pullSecretRef] : [],
    ports: [{ name: "http", port }],
    replicas,
    env: env.map((variable) => ({ name: variable.name, ...valueOf(variable, storeSecret) })),
    resources: withDefaultRequests(resources ?? {}),
    readinessProbe: probeOf(probe ?? {}, port),
    autoscaling: autoscaling?.enabled ? autoscalingOf(autoscaling) : undefined,
    ingress: ingress?.enabled
      ? { host: ingress.host, tlsSecret: ingress.tlsSecretRef, className: ingress.className }
      : undefined,
  };
  return { objects: [...storeSecretOf(workload, storeSecret, env), ...buildWorkload(workload)], url: urlOf(workload) };
}

function valueOf({ name, value, secretRef, store }: EnvVar, storeSecret: string): JsonObject {
  const secretKeyRef = store ? { name: storeSecret, key: secretKeyOf(name) } : secretRef;
  return secretKeyRef ? { valueFrom: { secretKeyRef } } : { value: value ? literal(value) : undefined };
}

/** A variable's name may hold characters that a Secret's key may not. */
function secretKeyOf(name: string): string {
  return name.replace(/[^-\w]/g, (character) => `.${character.charCodeAt(0).toString(16)}`);
}

function storeSecretOf(workload: Workload, name: string, env: readonly EnvVar[]): KubeObject[] {
  const stored = env.flatMap(({ name, store }) => (store ? [[secretKeyOf(name), store] as const] : []));
  if (stored.length === 0) return [];
  const annotations = { [storeAnnotation]: JSON.stringify(Object.fromEntries(stored)) };
  return [{ ...secretKind, metadata: { ...metadataOf(workload), name, annotations }, type: "Opaque" }];
}

/** Kubernetes takes a limit for the request when there is none, and would refuse a default request above it. */
function withDefaultRequests({ requests, limits }: ResourceRequirements): ResourceRequirements {
  const unlimited = Object.entries(defaultRequests).filter(([resource]) => limits?.[resource] === undefined);
  return { requests: { ...Object.fromEntries(unlimited), ...requests }, limits };
}

function probeOf({ disabled, path, ...timing }: Probe, port: number): JsonObject | undefined {
  if (disabled) return undefined;
  const set = Object.entries(timing).filter(([, value]) => value);
  return { ...(path ? { httpGet: { path, port } } : { tcpSocket: { port } }), ...Object.fromEntries(set) };
}

function autoscalingOf({ min = 1, max = Math.max(min, 3), cpuPercent = 80 }: Partial<Autoscaling>): Autoscaling {
  return { min, max, cpuPercent };
}
