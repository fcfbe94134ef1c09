import type { IgnoreDifference } from "#shared/api/app.ts";
import { dig, type JsonObject } from "#shared/json.ts";
import { groupOf, type KubeObject, type ManagedFieldsEntry } from "#shared/kube/object.ts";
import { owns } from "./diff.ts";

const replicas = "/spec/replicas";

/** An autoscaler among the objects owns its target's replica count. */
export function autoscalerRules(objects: readonly KubeObject[]): IgnoreDifference[] {
  return objects
    .filter(({ kind }) => kind === "HorizontalPodAutoscaler" || kind === "ScaledObject")
    .map((scaler) => {
      const { kind = "Deployment", name = "" } = (dig(scaler, "spec", "scaleTargetRef") ?? {}) as Record<
        string,
        string
      >;
      return { kind, name, namespace: scaler.metadata.namespace, jsonPointers: [replicas] };
    });
}

/** The object with the live value in each field that is left to others. Dropping the field could reset it. */
export function yielding(object: KubeObject, live: KubeObject, rules: readonly IgnoreDifference[]): KubeObject {
  const pointers = rules.filter((rule) => matches(rule, object)).flatMap((rule) => rule.jsonPointers);
  if (dig(object, "spec", "replicas") !== undefined && isAutoscaled(live)) pointers.push(replicas);
  if (pointers.length === 0) return object;
  const copy = structuredClone(object);
  for (const pointer of pointers) {
    const path = pointer.split("/").slice(1);
    overlay(
      copy,
      live,
      path.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~")),
    );
  }
  return copy;
}

function matches({ group, kind, name, namespace }: IgnoreDifference, object: KubeObject): boolean {
  const fits = (wanted: string | undefined, actual: string | undefined) =>
    wanted === undefined || wanted === "*" || wanted === actual;
  const { metadata } = object;
  return (
    fits(group, groupOf(object)) &&
    fits(kind, object.kind) &&
    fits(name, metadata.name) &&
    fits(namespace, metadata.namespace)
  );
}

export function isAutoscaled(live: KubeObject): boolean {
  return (live.metadata.managedFields ?? []).some((entry) => isAutoscalers(entry, live));
}

/** Somebody else's autoscaler, too. `kubectl scale` is a person's edit, and so is drift. */
export function isAutoscalers(entry: ManagedFieldsEntry, live: KubeObject): boolean {
  return (
    entry.subresource === "scale" &&
    /^(kube-controller-manager|keda)/.test(entry.manager) &&
    owns(entry, live, ["spec", "replicas"])
  );
}

function overlay(object: JsonObject, live: unknown, path: string[]): void {
  const parent = dig(object, ...path.slice(0, -1));
  const [key = "", value] = [path.at(-1), dig(live, ...path)];
  if (typeof parent !== "object" || parent === null || key === "__proto__") return;
  if (value !== undefined) (parent as JsonObject)[key] = value;
  else if (!Array.isArray(parent)) delete (parent as JsonObject)[key];
}
