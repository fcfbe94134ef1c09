import { Failure } from "../failure.ts";
import { isApiError } from "../kube/errors.ts";
import { type Secret, secretKind } from "../kube/kinds.ts";
import { groupKindOf, type KubeObject, type ObjectRef, refOf } from "../kube/object.ts";

export const certificateNamespace = "cert-manager";
const wildcards = ["wildcard-wild-cloud-tls", "wildcard-internal-wild-cloud-tls"];
const copyOf = "holdfast.dev/copy-of";
/** These say who manages the original, which is not true of a copy. */
const managerMarks = /^(holdfast\.dev|kubectl\.kubernetes\.io)\//;

export type ReadSecret = (ref: ObjectRef) => Promise<Secret | undefined>;

/** An empty stand-in for each wildcard certificate that the objects use and do not bring themselves. */
export function certificatesFor(objects: readonly KubeObject[]): Secret[] {
  const text = JSON.stringify(objects);
  const own = objects.filter((object) => groupKindOf(object) === "Secret").map(({ metadata }) => metadata.name);
  return wildcards
    .filter((name) => text.includes(name) && !own.includes(name))
    .map((name) => ({
      ...secretKind,
      metadata: { name, annotations: { [copyOf]: `${certificateNamespace}/${name}` } },
      type: "kubernetes.io/tls",
      data: { "tls.crt": "", "tls.key": "" },
    }));
}

export function isCopy({ kind, metadata }: KubeObject): boolean {
  return kind === "Secret" && wildcards.includes(metadata.name) && Boolean(metadata.annotations?.[copyOf]);
}

/** Fills the stand-ins. One whose original is out of reach gives a warning, and keeps the copy that is there. */
export async function copyCertificates(
  objects: readonly KubeObject[],
  read: ReadSecret,
  warn: (message: string) => void,
): Promise<KubeObject[]> {
  const filled = objects.map(async (object) => {
    if (!isCopy(object)) return [object];
    const { name } = object.metadata;
    const source = await readOriginal(name, read).catch((error: unknown) => {
      if (!(error instanceof Failure || isApiError(error, 403))) throw error;
      warn(`Failed to copy TLS secret ${name}: ${error.message}`);
      return read(refOf(object));
    });
    return source ? [copyInto(object, source)] : [];
  });
  return (await Promise.all(filled)).flat();
}

async function readOriginal(name: string, read: ReadSecret): Promise<Secret> {
  const original = await read({ ...secretKind, namespace: certificateNamespace, name });
  if (!original) throw new Failure("SecretNotFound", `it does not exist in the namespace ${certificateNamespace}`);
  return original;
}

function copyInto(standIn: KubeObject, { type, data, metadata }: Secret): Secret {
  const carried = (marks = {}) =>
    Object.fromEntries(Object.entries<string>(marks).filter(([key]) => !managerMarks.test(key)));
  const labels = { ...carried(metadata.labels), ...standIn.metadata.labels };
  const annotations = { ...carried(metadata.annotations), ...standIn.metadata.annotations };
  return { ...standIn, metadata: { ...standIn.metadata, labels, annotations }, type, data };
}
