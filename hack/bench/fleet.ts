import { type App, appResource } from "#shared/api/app.ts";
import { mapConcurrently } from "#shared/async.ts";
import { Informer } from "#shared/kube/informer.ts";
import { type KubeObject, keyOf } from "#shared/kube/object.ts";
import type { LocalCluster } from "../cluster/cluster.ts";
import type { Files, Repo } from "../cluster/repo.ts";
import { range } from "./measure.ts";

export const connections = 16;
const appsPerNamespace = 20;

/** A Deployment at zero replicas, a Service, a ServiceAccount and an Ingress. A new version changes all four. */
export function objectsOf(name: string, version: number | string, namespace?: string): KubeObject[] {
  const metadata = { name, namespace, labels: { version: `v${version}` } };
  const labels = { app: name };
  const pod = { metadata: { labels }, spec: { containers: [{ name: "web", image: `web:v${version}` }] } };
  const backend = { service: { name, port: { number: 80 } } };
  return [
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata,
      spec: { replicas: 0, selector: { matchLabels: labels }, template: pod },
    },
    { apiVersion: "v1", kind: "Service", metadata, spec: { selector: labels, ports: [{ port: 80 }] } },
    { apiVersion: "v1", kind: "ServiceAccount", metadata },
    { apiVersion: "networking.k8s.io/v1", kind: "Ingress", metadata, spec: { defaultBackend: backend } },
  ];
}

/** One App's folder, by file name. */
export type Layout = (name: string, version: number) => Files;

export const rawLayout: Layout = (name, version) => ({ "all.yaml": objectsOf(name, version) });

/** Apps that share one repository, twenty to a namespace, each acting as its namespace's account. */
export class Fleet {
  readonly cluster: LocalCluster;
  readonly repo: Repo;
  readonly #prefix: string;
  readonly #layout: Layout;
  readonly #apps: Informer<App>;
  size = 0;

  private constructor(cluster: LocalCluster, repo: Repo, prefix: string, layout: Layout) {
    this.cluster = cluster;
    this.repo = repo;
    this.#prefix = prefix;
    this.#layout = layout;
    this.#apps = new Informer(cluster.client, appResource, { labelSelector: `fleet=${prefix}` });
  }

  /** The repository and the namespaces for `size` Apps, and no App yet. */
  static async prepare(
    cluster: LocalCluster,
    prefix: string,
    size: number,
    layout: Layout,
    signal: AbortSignal,
  ): Promise<Fleet> {
    const fleet = new Fleet(cluster, await cluster.repo(), prefix, layout);
    void fleet.#apps.run(signal);
    await fleet.commit(range(0, size), 1);
    await mapConcurrently([...new Set(range(0, size).map((n) => fleet.namespaceOf(n)))], connections, (name) =>
      makeTenant(cluster, name),
    );
    return fleet;
  }

  nameOf(n: number): string {
    return `app-${n}`;
  }

  namespaceOf(n: number): string {
    return `${this.#prefix}-${Math.floor(n / appsPerNamespace)}`;
  }

  commit(numbers: readonly number[], version: number): Promise<string> {
    const filesOf = (name: string) =>
      Object.entries(this.#layout(name, version)).map(([file, content]) => [`${name}/${file}`, content] as const);
    return this.repo.commit(Object.fromEntries(numbers.flatMap((n) => filesOf(this.nameOf(n)))));
  }

  /** Adds Apps, and waits until all are Synced. */
  async growTo(size: number): Promise<void> {
    const added = range(this.size, size);
    this.size = size;
    await mapConcurrently(added, connections, (n) => this.cluster.client.create(this.#app(n)));
    await this.synced(await this.repo.head());
  }

  /** Tells the controller of a push, as GitHub would. */
  async push(): Promise<void> {
    const address = this.cluster.controller.addresses["push-address"];
    const response = await fetch(`http://${address}/webhook/github`, {
      method: "POST",
      headers: { "content-type": "application/json", "x-github-event": "push" },
      body: JSON.stringify({ ref: "refs/heads/main", repository: { clone_url: this.repo.url } }),
    });
    if (!response.ok) throw new Error(`the push was refused: ${await response.text()}`);
  }

  synced(revision: string): Promise<void> {
    const isSynced = (app: App | undefined) => app?.status?.syncStatus === "Synced" && app.status.revision === revision;
    const keys = range(0, this.size).map((n) => keyOf({ namespace: this.namespaceOf(n), name: this.nameOf(n) }));
    const waiting = new Set(keys.filter((key) => !isSynced(this.#apps.get(key))));
    return until(
      this.#apps,
      ({ key, current }) => isSynced(current) && waiting.delete(key) && waiting.size === 0,
      waiting.size === 0,
    );
  }

  /** Throws unless every live object has this version. */
  async check(version: number): Promise<void> {
    const selection = { labelSelector: `version=v${version},holdfast.dev/managed`, metadataOnly: true };
    const lists = await Promise.all(objectsOf("", 0).map((kind) => this.cluster.client.list(kind, selection)));
    const found = lists.flat().filter(({ metadata }) => metadata.namespace?.startsWith(`${this.#prefix}-`)).length;
    if (found !== this.size * 4) throw new Error(`${found} objects have version ${version}, of ${this.size * 4}`);
  }

  #app(n: number): KubeObject {
    const [name, namespace] = [this.nameOf(n), this.namespaceOf(n)];
    const spec = {
      source: { type: "Git", git: { repoURL: this.repo.url, path: name } },
      destination: { namespace },
      serviceAccountName: "deployer",
      syncPolicy: { automated: true, prune: true, selfHeal: true },
      webhook: { enabled: true },
    };
    return {
      apiVersion: appResource.apiVersion,
      kind: "App",
      metadata: { namespace, name, labels: { fleet: this.#prefix } },
      spec,
    };
  }
}

/** Resolves at the first change that passes the test. */
export function until<T extends Pick<KubeObject, "metadata">>(
  informer: Informer<T>,
  test: (change: { key: string; current: T | undefined }) => boolean,
  already = false,
): Promise<void> {
  if (already) return Promise.resolve();
  return new Promise((resolve, reject) => {
    const deadline = setTimeout(() => reject(new Error("gave up after 15 minutes: see the controller's log")), 900_000);
    const stop = informer.onChange((change) => {
      if (!test(change)) return;
      stop();
      clearTimeout(deadline);
      resolve();
    });
  });
}

async function makeTenant({ client }: LocalCluster, namespace: string): Promise<void> {
  const metadata = { namespace, name: "deployer" };
  await client.create({ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } });
  await client.create({ apiVersion: "v1", kind: "ServiceAccount", metadata });
  await client.create({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "RoleBinding",
    metadata,
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "edit" },
    subjects: [{ kind: "ServiceAccount", ...metadata }],
  });
}
