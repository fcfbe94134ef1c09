import type { DeployableStatus } from "#shared/api/deployable.ts";
import { type Actor, type ClusterAccess, type Files } from "./index.ts";
import { configMap, gitApp } from "./sync.ts";

/** The files of a repository at one version. */
export const version = (value: string): Files => ({ "settings.yaml": configMap("settings", { version: value }) });

/** An App called shop that has read its source, and reads it again only when asked. */
export async function shop(syncPolicy: object, files = version("1"), cluster?: ClusterAccess) {
  const app = await gitApp(files, { syncPolicy, interval: "1h" }, { cluster });
  /** Has the source read again, and gives the status once what that set off is applied. */
  const settle = async (): Promise<DeployableStatus> => {
    await app.refresh();
    return (await app.until(({ syncStatus }) => syncStatus !== "Syncing")).status;
  };
  await settle();
  return Object.assign(app, {
    first: await app.repo.head(),
    settle,
    status: async (): Promise<DeployableStatus> => (await app.read()).status,
    /** The version that is in the cluster. */
    running: async () => (await app.object("ConfigMap", "settings"))?.data.version,
    push: async (changes: Files) => {
      const commit = await app.repo.commit(changes);
      await settle();
      return commit;
    },
    holdfast: (command: string, args: string[] = [], actor: Actor = app.cluster) =>
      actor.holdfast([command, app.name, "-n", app.namespace, ...args]),
  });
}
