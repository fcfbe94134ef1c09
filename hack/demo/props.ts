import type { JsonObject } from "#shared/json.ts";

export function app(namespace: string, name: string, repoURL: string, spec: JsonObject = {}): JsonObject {
  return {
    apiVersion: "cd.wardn.space/v1alpha1",
    kind: "App",
    metadata: { name, namespace },
    spec: {
      source: { type: "Git", git: { repoURL } },
      destination: { namespace },
      syncPolicy: { automated: true, prune: true, selfHeal: true },
      interval: "1s",
      ...spec,
    },
  };
}

export function release(namespace: string, name: string, spec: JsonObject): JsonObject {
  return { apiVersion: "kubocd.kubotal.io/v1alpha1", kind: "Release", metadata: { name, namespace }, spec };
}

export function deployment(name: string, image: string): JsonObject {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name, image }] } };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name },
    spec: { replicas: 2, selector: { matchLabels: labels }, template },
  };
}

export const inSync: JsonObject = { syncStatus: "Synced", healthStatus: "Healthy" };
