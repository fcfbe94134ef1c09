import type { KubeObject } from "#shared/kube/object.ts";
import { webhookClusterRules, webhookNamespaceRules } from "../../webhook/rbac.ts";

const rbac = "rbac.authorization.k8s.io";

/** The services' accounts and rights, for the chart and the local cluster alike. */
export function accessObjects(namespace: string): KubeObject[] {
  return [
    { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "holdfast-webhook", namespace } },
    { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "holdfast-controller", namespace } },
    {
      apiVersion: `${rbac}/v1`,
      kind: "ClusterRole",
      metadata: { name: "holdfast-webhook" },
      rules: webhookClusterRules,
    },
    {
      apiVersion: `${rbac}/v1`,
      kind: "Role",
      metadata: { name: "holdfast-webhook", namespace },
      rules: webhookNamespaceRules,
    },
    binding("ClusterRole", "holdfast-webhook", "holdfast-webhook", namespace),
    binding("Role", "holdfast-webhook", "holdfast-webhook", namespace),
    binding("ClusterRole", "cluster-admin", "holdfast-controller", namespace),
  ];
}

function binding(kind: "Role" | "ClusterRole", role: string, account: string, namespace: string): KubeObject {
  return {
    apiVersion: `${rbac}/v1`,
    kind: `${kind}Binding`,
    metadata: kind === "Role" ? { name: account, namespace } : { name: account },
    roleRef: { apiGroup: rbac, kind, name: role },
    subjects: [{ kind: "ServiceAccount", name: account, namespace }],
  };
}
