import type { App } from "#shared/api/app.ts";
import type { DeployableStatus } from "#shared/api/deployable.ts";
import { refOf } from "#shared/kube/object.ts";
import { requestRefresh } from "#shared/operations.ts";
import { app, gitSource } from "./admission.ts";
import { type Actor, type ClusterAccess, eventually, type Files } from "./index.ts";

export const configMap = (name: string, data: Record<string, string> = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name },
  data,
});

/** The files of a repository at one version. */
export const version = (value: string): Files => ({ "settings.yaml": configMap("settings", { version: value }) });

export function web(image: string) {
  const labels = { app: "web" };
  const template = { metadata: { labels }, spec: { containers: [{ name: "web", image }] } };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "web" },
    spec: { selector: { matchLabels: labels }, template },
  };
}

/** An App called shop, in a namespace and on a repository of its own. */
export async function shop(cluster: ClusterAccess, syncPolicy: object, files = version("1")) {
  const [namespace, repo] = await Promise.all([cluster.namespace("operate"), cluster.repo(files)]);
  const manifest = app(namespace, "shop", { source: gitSource(repo.url), syncPolicy, interval: "1h" });
  const ref = refOf(await cluster.client.apply(manifest, { manager: "test" }));
  const read = async () => (await cluster.client.get<App>(ref))!;
  const status = async (): Promise<DeployableStatus> => (await read()).status ?? {};
  const settings = { ...configMap("settings"), namespace, name: "settings" };
  /** Has the source read again, and gives the status that follows. */
  const refresh = async () => {
    const asked = await requestRefresh(cluster.client, await read());
    return eventually(async () => {
      const now = await status();
      return now.lastHandledRefresh === asked && now.syncStatus !== "Syncing" && now;
    });
  };
  await refresh();
  return {
    namespace,
    repo,
    manifest,
    ref,
    settings,
    first: await repo.head(),
    read,
    status,
    refresh,
    get: (kind: string, name: string) =>
      cluster.client.get<any>({ apiVersion: kind === "Deployment" ? "apps/v1" : "v1", kind, namespace, name }),
    /** The version that is in the cluster. */
    running: async () => (await cluster.client.get<any>(settings))?.data.version,
    push: async (changes: Files) => {
      const commit = await repo.commit(changes);
      await refresh();
      return commit;
    },
    holdfast: (command: string, args: string[] = [], actor: Actor = cluster) =>
      actor.holdfast([command, "shop", "-n", namespace, ...args]),
  };
}
