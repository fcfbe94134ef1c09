import { createHmac } from "node:crypto";
import { canonicalJson, dig, isRecord, type JsonObject } from "../json.ts";
import type { Secret } from "../kube/kinds.ts";
import { groupKindOf, idOf, type KubeObject, type ObjectMeta, type ObjectRef, refOf } from "../kube/object.ts";
import { copyCertificates, isCopy, type ReadSecret } from "./certificates.ts";
import type { SecretDefault } from "./manifest.ts";
import { isGenerated, type SecretValues } from "./secrets.ts";

export interface Filling {
  /** The app's own Secret. */
  secret: ObjectRef;
  values: SecretValues;
  defaults: readonly SecretDefault[];
  read: ReadSecret;
  warn: (message: string) => void;
}

const checksumAnnotation = "holdfast.dev/secrets-checksum";

/** Built objects as they are applied: with their secrets, and with a checksum on each pod that reads any of them. */
export async function fillSecrets(objects: readonly KubeObject[], filling: Filling): Promise<KubeObject[]> {
  const { secret, values, defaults } = filling;
  const isOwn = (object: KubeObject) => idOf(refOf(object)) === idOf(secret);
  const encoded = Object.entries(values).map(([key, text]) => [key, Buffer.from(text).toString("base64")]);
  const filled = (await copyCertificates(objects, filling.read, filling.warn)).map((object) =>
    isOwn(object) ? { ...object, data: Object.fromEntries(encoded) } : object,
  );
  const secrets = new Map(
    filled.filter((o) => isOwn(o) || isCopy(o)).map((o): [string, Secret] => [o.metadata.name, o]),
  );
  // Keyed with a random secret, the checksum is no help in guessing a weak one.
  const key = values[defaults.find(isGenerated)?.key ?? ""] ?? "";
  return filled.map((object) => stamped(object, secrets, key));
}

function stamped(object: KubeObject, secrets: ReadonlyMap<string, Secret>, key: string): KubeObject {
  const path =
    groupKindOf(object) === "CronJob.batch" ? ["spec", "jobTemplate", "spec", "template"] : ["spec", "template"];
  const read = dig(object, ...path, "spec", "containers") ? valuesReadBy(dig(object, ...path), secrets) : [];
  if (read.length === 0) return object;
  const checksum = createHmac("sha256", key).update(canonicalJson(read.sort())).digest("hex");
  const copy = structuredClone(object);
  const pod = dig(copy, ...path) as { metadata?: Partial<ObjectMeta> };
  pod.metadata = { ...pod.metadata, annotations: { ...pod.metadata?.annotations, [checksumAnnotation]: checksum } };
  return copy;
}

/** A `secretKeyRef` reads one key, so a change to another leaves the pod alone. `envFrom` and volumes read them all. */
function valuesReadBy(part: unknown, secrets: ReadonlyMap<string, Secret>): string[] {
  if (typeof part !== "object" || part === null) return [];
  return Object.entries(part as JsonObject).flatMap(([field, value]) => {
    if (!["secretKeyRef", "secretRef", "secret"].includes(field) || !isRecord(value))
      return valuesReadBy(value, secrets);
    const data = secrets.get(String(value.secretName ?? value.name))?.data;
    if (!data) return [];
    return canonicalJson(field === "secretKeyRef" ? [value.key, dig(data, String(value.key))] : data);
  });
}
