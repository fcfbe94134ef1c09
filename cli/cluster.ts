import type { Command } from "commander";
import { KubeClient } from "#shared/kube/client.ts";
import { namespaceFlag } from "#shared/service/flags.ts";

export interface ClusterFlags {
  kubeconfig?: string;
  context?: string;
  namespace?: string;
}

export function withClusterFlags(command: Command, namespaceHelp = "the namespace (default: the context's)"): Command {
  return command
    .option("-n, --namespace <name>", namespaceHelp, namespaceFlag)
    .option("--kubeconfig <file>", "the kubeconfig to use")
    .option("--context <name>", "the kubeconfig context to use");
}

/** Runs `work` against the cluster that the flags choose, and closes the connections after it. */
export async function withCluster<T>(
  flags: ClusterFlags,
  work: (client: KubeClient, namespace: string) => Promise<T>,
): Promise<T> {
  const client = KubeClient.load(flags);
  try {
    return await work(client, flags.namespace ?? client.connection.namespace);
  } finally {
    await client.connection.close();
  }
}
