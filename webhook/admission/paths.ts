import type { ResourceDefinition } from "#shared/api/resource.ts";

export const paths = {
  mutate: "/mutate",
  status: "/validate-status",
  namespace: "/guard-namespace",
  crd: "/guard-crd",
} as const;

/** Kubebuilder's scheme, which KuboCD's paths follow: `/validate-kubocd-kubotal-io-v1alpha1-release`. */
export function validationPath({ apiVersion, kind }: ResourceDefinition): string {
  return `/validate-${apiVersion.replace(/[./]/g, "-")}-${kind.toLowerCase()}`;
}
