import { randomBytes } from "node:crypto";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { type Secret, secretKind, secretValues } from "#shared/kube/kinds.ts";
import { app } from "./admission.ts";
import { type ClusterAccess, inProject, cluster as shared } from "./index.ts";
import { GitApp } from "./sync.ts";

type Fields = Record<string, any>;

const templates = inProject("examples/catalog/templates");

export const exampleFiles: Record<string, string> = Object.fromEntries(
  (readdirSync(templates, { recursive: true }) as string[])
    .filter((path) => path.endsWith(".yaml"))
    .map((path) => [path, readFileSync(join(templates, path), "utf8")]),
);

export const uniqueName = (prefix: string) => `${prefix}-${randomBytes(4).toString("hex")}`;

export async function secretsOf(name: string, namespace = name, cluster: ClusterAccess = shared) {
  const secret = await cluster.client.get<Secret>({ ...secretKind, namespace, name: `${name}-secrets` });
  return secret && secretValues(secret);
}

export const catalogOf = (namespace: string, repoURL: string, name = "default") => ({
  apiVersion: "holdfast.dev/v1alpha1",
  kind: "Catalog",
  metadata: { namespace, name },
  spec: { git: { repoURL }, config: { cloud: { internalDomain: "home.test" } } },
});

/** A namespace with a Catalog of the examples. Its Apps deploy into it unless told otherwise. */
export async function catalogHome(files: Record<string, string> = {}, cluster: ClusterAccess = shared) {
  const [namespace, repo] = await Promise.all([cluster.namespace(), cluster.repo({ ...exampleFiles, ...files })]);
  await cluster.client.apply(catalogOf(namespace, repo.url));
  async function install(name: string, catalog: Fields, spec: Fields = {}) {
    const syncPolicy = { automated: true, prune: true, selfHeal: true, ...spec.syncPolicy };
    await cluster.client.apply(app(namespace, name, { source: { type: "Catalog", catalog }, ...spec, syncPolicy }));
    return new GitApp(cluster, repo, namespace, name);
  }
  return { namespace, repo, install };
}

/** An instance folder beside a copy of the example catalog. Paths are from the folder that holds `home` and `catalog`. */
export async function instanceFolder(cluster: ClusterAccess = shared) {
  const root = mkdtempSync(join(cluster.info.dir, "instance-"));
  cpSync(templates, join(root, "catalog"), { recursive: true });
  const read = (path: string) => readFileSync(join(root, path), "utf8");
  const write = (path: string, text: string) => writeFileSync(join(root, path), text);
  const flags = ["--instance", join(root, "home"), "--directory", join(root, "catalog")];
  const attempt = (words: string) => cluster.holdfast(["catalog", ...words.split(" "), ...flags]);
  async function run(words: string) {
    const { status, stdout, stderr } = await attempt(words);
    if (status !== 0) throw new Error(`holdfast catalog ${words} exited with ${status}: ${stderr}`);
    return stdout + stderr;
  }
  mkdirSync(join(root, "home"));
  write("home/config.yaml", "cloud:\n  internalDomain: home.test\n");
  return {
    root,
    flags,
    read,
    write,
    attempt,
    run,
    edit: (path: string, old: string, text: string) => write(path, read(path).replace(old, text)),
    yaml: (path: string) => parse(read(`home/${path}`)),
    status: async (name: string) => JSON.parse((await attempt(`status ${name} -o json`)).stdout)[0],
  };
}
