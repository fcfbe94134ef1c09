import { dig } from "../json.ts";
import type { KubeClient } from "../kube/client.ts";
import { groupKindOf, type KindRef, type KubeObject, type ObjectRef, refOf } from "../kube/object.ts";

export const claimKind: KindRef = { apiVersion: "v1", kind: "PersistentVolumeClaim" };

/** Those of an app's claims that exist, and so may hold data that was written under its secrets. */
export async function remainingClaims(
  objects: readonly KubeObject[],
  client: Pick<KubeClient, "get">,
): Promise<ObjectRef[]> {
  const live = await Promise.all(objects.flatMap(claimsOf).map((ref) => client.get(ref)));
  return live.filter((claim) => claim !== undefined).map(refOf);
}

/** For a StatefulSet, the claims of its first pod. */
function claimsOf(object: KubeObject): ObjectRef[] {
  if (groupKindOf(object) === claimKind.kind) return [refOf(object)];
  if (groupKindOf(object) !== "StatefulSet.apps") return [];
  const { name, namespace } = object.metadata;
  const templates = dig(object, "spec", "volumeClaimTemplates");
  const first = Number(dig(object, "spec", "ordinals", "start") ?? 0);
  return (Array.isArray(templates) ? templates : []).map((template) => ({
    ...claimKind,
    namespace,
    name: `${String(dig(template, "metadata", "name"))}-${name}-${first}`,
  }));
}
