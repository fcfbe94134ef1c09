import { createHmac, randomBytes } from "node:crypto";
import { canonicalJson, dig, isRecord, type JsonObject } from "../json.ts";
import type { Secret } from "../kube/kinds.ts";
import { idOf, type KubeObject, type ObjectRef, refOf } from "../kube/object.ts";
import { copyCertificates, isCopy, type ReadSecret } from "./certificates.ts";
import { type PodTemplate, podTemplateOf } from "./pods.ts";
import type { SecretValues } from "./secrets.ts";

export interface Filling {
  /** The app's own Secret. */
  secret: ObjectRef;
  values: SecretValues;
  /** Keeps the checksum on a pod from being of help in guessing a weak secret. It must last, or the pods roll. */
  checksumKey: string;
  read: ReadSecret;
  warn: (message: string) => void;
}

const checksumAnnotation = "holdfast.dev/secrets-checksum";
/** On the Secret, but not among its data, where `envFrom` and volumes would hand it to the app. */
const keyAnnotation = "holdfast.dev/checksum-key";

/** The key that the live Secret has, or else a new one. */
export function checksumKeyOf(live: Secret | undefined): string {
  return live?.metadata.annotations?.[keyAnnotation] || randomBytes(16).toString("hex");
}

/** Built objects as they are applied: with their secrets, and with a checksum on each pod that reads any of them. */
export async function fillSecrets(objects: readonly KubeObject[], filling: Filling): Promise<KubeObject[]> {
  const { secret, values, checksumKey } = filling;
  const isOwn = (object: KubeObject) => idOf(refOf(object)) === idOf(secret);
  const encoded = Object.entries(values).map(([key, text]) => [key, Buffer.from(text).toString("base64")]);
  const withValues = ({ metadata, ...standIn }: KubeObject): Secret => ({
    ...standIn,
    metadata: { ...metadata, annotations: { ...metadata.annotations, [keyAnnotation]: checksumKey } },
    data: Object.fromEntries(encoded),
  });
  const copied = await copyCertificates(objects, filling.read, filling.warn);
  const filled = copied.map((object) => (isOwn(object) ? withValues(object) : object));
  const secrets = new Map(
    filled.filter((o) => isOwn(o) || isCopy(o)).map((o): [string, Secret] => [o.metadata.name, o]),
  );
  return filled.map((object) => stamped(object, secrets, checksumKey));
}

function stamped(object: KubeObject, secrets: ReadonlyMap<string, Secret>, key: string): KubeObject {
  const read = valuesReadBy(podTemplateOf(object), secrets);
  if (read.length === 0) return object;
  const checksum = createHmac("sha256", key).update(canonicalJson(read.sort())).digest("hex");
  const copy = structuredClone(object);
  const pod = podTemplateOf(copy) as PodTemplate;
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
