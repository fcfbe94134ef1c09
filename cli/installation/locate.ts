import type { Command } from "commander";
import { controllerName, webhookName } from "#shared/api/installation.ts";
import { defaultNamespace } from "#shared/api/names.ts";
import { Failure } from "#shared/failure.ts";
import { dig } from "#shared/json.ts";
import type { KubeClient } from "#shared/kube/client.ts";
import { ignoring } from "#shared/kube/errors.ts";
import type { KindRef } from "#shared/kube/object.ts";
import { type ClusterFlags, withCluster, withClusterFlags } from "../cluster.ts";

export const clusterRoleBindingKind: KindRef = {
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "ClusterRoleBinding",
};

export function withInstallationFlags(command: Command): Command {
  return withClusterFlags(
    command,
    `the namespace that Holdfast is installed in (default: found, or ${defaultNamespace})`,
  );
}

/** Runs `work` with the namespace that Holdfast is in. Its bindings tell, so a wrong `-n` cannot split it in two. */
export function withInstallation<T>(
  flags: ClusterFlags,
  work: (client: KubeClient, namespace: string) => Promise<T>,
): Promise<T> {
  return withCluster(flags, async (client) => {
    const bindings = await Promise.all(
      [controllerName, webhookName].map((name) => client.get({ ...clusterRoleBindingKind, name }).catch(ignoring(403))),
    );
    const found = bindings
      .map((binding) => dig(binding, "subjects", 0, "namespace"))
      .find((name) => typeof name === "string");
    if (found && flags.namespace && found !== flags.namespace) {
      throw new Failure("WrongNamespace", `Holdfast is installed in ${found}, not in ${flags.namespace}: leave out -n`);
    }
    return work(client, found ?? flags.namespace ?? defaultNamespace);
  });
}
