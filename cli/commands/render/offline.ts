import { Failure } from "#shared/failure.ts";
import type { KubeClient } from "#shared/kube/client.ts";
import type { KubeObject, ObjectRef } from "#shared/kube/object.ts";
import type { Rendered } from "#shared/render/rendered.ts";
import type { InsecureFlags } from "#shared/service/flags.ts";

export interface RenderFlags extends InsecureFlags {
  source?: string;
  package?: string;
  /** For resources that name none. */
  namespace: string;
}

/** What stands in for the cluster. */
export interface Offline extends RenderFlags {
  /** Every object in the files: the resources, and the Contexts, Configs, Catalogs and Secrets that they use. */
  inputs: readonly KubeObject[];
  signal: AbortSignal;
}

/** Renders one kind with no cluster. It is given the manifest as written, and gives objects with their namespaces. */
export type Renderer = (manifest: KubeObject, offline: Offline) => Promise<Rendered>;

/** Answers for the cluster from the Secrets in the files. */
export function secretsIn({ inputs, namespace: fallback }: Offline): Pick<KubeClient, "get"> {
  return {
    async get<T>({ kind, name, namespace }: ObjectRef) {
      const secret = inputs.find(
        ({ kind: own, metadata }) =>
          own === kind && metadata.name === name && (metadata.namespace ?? fallback) === namespace,
      );
      if (!secret)
        throw new Failure("SecretNotFound", `the ${kind} ${namespace}/${name} is in none of the files: add it with -f`);
      return secret as T;
    },
  };
}
