import { dig } from "#shared/json.ts";
import { groupKindOf, type KindRef, type KubeObject } from "#shared/kube/object.ts";
import { serviceAccountUser } from "#shared/kube/kinds.ts";
import { kindDefinedBy } from "#shared/render/place.ts";

const workloadKinds = ["Deployment.apps", "StatefulSet.apps", "DaemonSet.apps", "ReplicaSet.apps"];
const taskKinds = ["Job.batch", "CronJob.batch", "Pod"];

const tiers = [
  ["CustomResourceDefinition", "Namespace"],
  ["ServiceAccount", "ClusterRole", "Role", "ResourceQuota", "LimitRange"],
  ["ClusterRoleBinding", "RoleBinding", "PriorityClass", "StorageClass", "IngressClass", "RuntimeClass"],
  ["ConfigMap", "Secret", "PersistentVolume", "PersistentVolumeClaim", "Service", "NetworkPolicy"],
  ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob", "Pod"],
  [],
  // Last, or they would be asked about the objects that are to serve them.
  ["APIService", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"],
];
const tierByKind = new Map(tiers.flatMap((kinds, tier) => kinds.map((kind) => [kind, tier])));
const otherKindsTier = tiers.findIndex((kinds) => kinds.length === 0);

/** Objects are applied tier by tier, and deleted in reverse. */
export function tierOf({ kind }: KindRef): number {
  return tierByKind.get(kind) ?? otherKindsTier;
}

/** Groups items by a rank, lowest first. */
export function ranked<T>(items: readonly T[], rankOf: (item: T) => number): T[][] {
  const groups = new Map<number, T[]>();
  for (const item of items) {
    const group = groups.get(rankOf(item));
    if (group) group.push(item);
    else groups.set(rankOf(item), [item]);
  }
  return [...groups].sort(([a], [b]) => a - b).map(([, group]) => group);
}

export function isWorkload(ref: KindRef): boolean {
  return [...workloadKinds, ...taskKinds].includes(groupKindOf(ref));
}

/** Whether a change to its pod template replaces its pods. */
export function rollsPods(ref: KindRef): boolean {
  return workloadKinds.includes(groupKindOf(ref)) && ref.kind !== "ReplicaSet";
}

/** Whether the API server's verdict on `object` can depend on `other` having been applied. */
export function isPrerequisite(other: KubeObject, object: KubeObject, actingUser: string | undefined): boolean {
  const { name, namespace } = other.metadata;
  const nearby = namespace === undefined || namespace === object.metadata.namespace;
  switch (other.kind) {
    case "CustomResourceDefinition":
      return kindDefinedBy(other) === groupKindOf(object);
    case "Namespace":
      return object.metadata.namespace === name;
    case "ServiceAccount":
      return object.kind === "Pod" && nearby && dig(object, "spec", "serviceAccountName") === name;
    case "PriorityClass":
      return object.kind === "Pod" && dig(object, "spec", "priorityClassName") === name;
    case "Role":
    case "ClusterRole":
      return nearby && dig(object, "roleRef", "kind") === other.kind && dig(object, "roleRef", "name") === name;
    case "RoleBinding":
    case "ClusterRoleBinding":
      return nearby && tierOf(object) > tierOf(other) && grantsTo(other, actingUser);
    default:
      return false;
  }
}

function grantsTo(binding: KubeObject, user: string | undefined): boolean {
  const subjects = (Array.isArray(binding.subjects) ? binding.subjects : []) as Record<string, string>[];
  return subjects.some(
    ({ kind, name = "", namespace = binding.metadata.namespace ?? "" }) =>
      kind === "ServiceAccount" && serviceAccountUser(namespace, name) === user,
  );
}
