import { Failure } from "#shared/failure.ts";
import { isRecord, type JsonObject } from "#shared/json.ts";
import { annotations } from "#shared/api/names.ts";
import { fieldManager, type KubeClient } from "#shared/kube/client.ts";
import { type KubeObject, type ManagedFieldsEntry, nameOf, refOf } from "#shared/kube/object.ts";
import { ownerOf } from "./intent.ts";

/** Tools that deployed the object before us. `kubectl rollout restart` keeps its stamp, or the pods would roll. */
const predecessors =
  /^(kubectl(?!-rollout)|before-first-apply$|helm$|helm-controller$|kustomize-controller$|argocd-(application-)?controller$)/;

/** Why we may not write this live object, if we may not. */
export function ownershipConflict(live: KubeObject, owner: string, adopt: boolean): Failure | undefined {
  const [name, holder] = [nameOf(refOf(live)), ownerOf(live)];
  if (holder === owner || (holder === undefined && adopt)) return undefined;
  const message = holder
    ? `${name} belongs to ${holder}. To hand it over, annotate it ${annotations.prune}: disabled there, then remove ` +
      `it from that source; if that owner is gone, remove the annotation ${annotations.owner}`
    : `${name} already exists and was not made by ${owner}: delete it, or choose another name`;
  return new Failure("Conflict", message);
}

export function hasPredecessor(live: KubeObject): boolean {
  return (live.metadata.managedFields ?? []).some(isPredecessor);
}

/** Makes the fields of earlier deployers ours, so that a field which leaves the source leaves the object. */
export async function absorbPredecessors(client: KubeClient, live: KubeObject): Promise<KubeObject> {
  const entries = live.metadata.managedFields ?? [];
  const isOurs = (entry: ManagedFieldsEntry) => entry.manager === fieldManager && entry.operation === "Apply";
  const absorbed = entries.filter((entry) => isPredecessor(entry) || (isOurs(entry) && !entry.subresource));
  const ours: ManagedFieldsEntry = {
    manager: fieldManager,
    operation: "Apply",
    apiVersion: live.apiVersion,
    fieldsType: "FieldsV1",
    fieldsV1: absorbed.map((entry) => entry.fieldsV1 ?? {}).reduce(union, {}),
  };
  return client.patch(refOf(live), [
    { op: "replace", path: "/metadata/resourceVersion", value: live.metadata.resourceVersion },
    { op: "replace", path: "/metadata/managedFields", value: [ours, ...entries.filter((e) => !absorbed.includes(e))] },
  ]);
}

function isPredecessor({ manager, subresource }: ManagedFieldsEntry): boolean {
  return !subresource && predecessors.test(manager);
}

function union(a: JsonObject, b: JsonObject): JsonObject {
  const both = Object.entries(b).map(([key, value]) => {
    const other = a[key];
    return [key, isRecord(other) && isRecord(value) ? union(other, value) : value] as const;
  });
  return { ...a, ...Object.fromEntries(both) };
}
