import { app } from "./admission.ts";
import { type ClusterAccess, cluster as shared, type Repo } from "./index.ts";
import { GitApp } from "./sync.ts";

type Fields = Record<string, any>;

export const secret = (namespace: string, name: string, stringData: Record<string, string>) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { namespace, name },
  stringData,
});

/** An automated, pruning App with any source. It has no repository to commit to. */
export async function appOf(namespace: string, source: Fields, spec: Fields = {}, cluster: ClusterAccess = shared) {
  const { name = "shop", ...rest } = spec;
  await cluster.client.apply(app(namespace, name, { source, syncPolicy: { automated: true, prune: true }, ...rest }));
  return new GitApp(cluster, undefined as unknown as Repo, namespace, name);
}

/** Asks for an operation, and gives the App once it has that outcome. */
export async function operate(target: GitApp, operation: Fields, phase = "Succeeded") {
  const { initiatedAt } = (await target.operate(operation)).spec.operation;
  return target.until(({ operationState: state }) => state?.initiatedAt === initiatedAt && state.phase === phase);
}

/** A service account that may do everything in its namespace. */
export async function adminAccount(namespace: string, name = "deployer", cluster: ClusterAccess = shared) {
  const apiGroup = "rbac.authorization.k8s.io";
  await cluster.client.apply({ apiVersion: "v1", kind: "ServiceAccount", metadata: { namespace, name } });
  await cluster.client.apply({
    apiVersion: `${apiGroup}/v1`,
    kind: "RoleBinding",
    metadata: { namespace, name },
    roleRef: { apiGroup, kind: "ClusterRole", name: "cluster-admin" },
    subjects: [{ kind: "ServiceAccount", namespace, name }],
  });
  return name;
}
