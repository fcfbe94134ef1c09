import { dig } from "../json.ts";
import { groupKindOf, idOf, type KindRef, type KubeObject, nameOf, refOf } from "../kube/object.ts";
import { invalid } from "./limits.ts";

/** Whether a kind lives in namespaces; `undefined` when that is not known. */
export type Scopes = (kind: KindRef) => boolean | undefined;

const builtInClusterKinds = new Set(
  Object.entries({
    "": "ComponentStatus Namespace Node PersistentVolume",
    "admissionregistration.k8s.io":
      "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration " +
      "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration",
    "apiextensions.k8s.io": "CustomResourceDefinition",
    "apiregistration.k8s.io": "APIService",
    "certificates.k8s.io": "CertificateSigningRequest ClusterTrustBundle",
    "flowcontrol.apiserver.k8s.io": "FlowSchema PriorityLevelConfiguration",
    "holdfast.dev": "SourcePolicy",
    "networking.k8s.io": "IngressClass IPAddress ServiceCIDR",
    "node.k8s.io": "RuntimeClass",
    "rbac.authorization.k8s.io": "ClusterRole ClusterRoleBinding",
    "resource.k8s.io": "DeviceClass ResourceSlice",
    "scheduling.k8s.io": "PriorityClass",
    "storage.k8s.io": "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass",
  }).flatMap(([group, kinds]) => kinds.split(" ").map((kind) => (group ? `${kind}.${group}` : kind))),
);

/** The kind that a CRD defines, as `Kind.group`. */
export function kindDefinedBy(object: KubeObject): string | undefined {
  if (groupKindOf(object) !== "CustomResourceDefinition.apiextensions.k8s.io") return undefined;
  return `${String(dig(object, "spec", "names", "kind"))}.${String(dig(object, "spec", "group"))}`;
}

/**
 * Gives each namespaced object a namespace and takes it from the others, as the API server would. Scope comes from
 * the cluster when there is one to ask, then from CRDs among the objects, then from Kubernetes' own kinds.
 */
export function placeObjects(objects: readonly KubeObject[], namespace: string, scopes?: Scopes): KubeObject[] {
  const defined = new Map(objects.map((crd) => [kindDefinedBy(crd), dig(crd, "spec", "scope") !== "Cluster"]));
  const placed = objects.map((object) => {
    const groupKind = groupKindOf(object);
    const namespaced = scopes?.(object) ?? defined.get(groupKind) ?? !builtInClusterKinds.has(groupKind);
    const { namespace: own, ...metadata } = object.metadata;
    return { ...object, metadata: namespaced ? { ...metadata, namespace: own || namespace } : metadata };
  });
  refuseTwins(placed);
  return placed;
}

function refuseTwins(objects: readonly KubeObject[]): void {
  const seen = new Set<string>();
  // A chart may define a hook once for each event, and a generated name is no identity yet.
  for (const ref of objects.filter((object) => !object.metadata.annotations?.["helm.sh/hook"]).map(refOf)) {
    if (ref.name && seen.has(idOf(ref))) {
      throw invalid(`${nameOf(ref)} is defined twice: remove or rename one`);
    }
    seen.add(idOf(ref));
  }
}
