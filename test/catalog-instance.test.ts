import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync, watch } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { namespaceKind, secretKind } from "#shared/kube/kinds.ts";
import { app, deadHost } from "./support/admission.ts";
import { instanceFolder, secretsOf, uniqueName } from "./support/catalog.ts";
import { cluster, eventually, inProject } from "./support/index.ts";
import { configMap } from "./support/sync.ts";

// The commands that need no cluster are tested beside their code.

const { client } = cluster;
const apiVersions: Record<string, string> = { Deployment: "apps/v1", Job: "batch/v1" };
const refTo = (kind: string, namespace: string, name: string) => ({
  apiVersion: apiVersions[kind] ?? "v1",
  kind,
  namespace,
  name,
});
const get = (kind: string, namespace: string, name: string) => client.get<any>(refTo(kind, namespace, name));
const namespaceOf = (name: string) => client.get<any>({ ...namespaceKind, name });
const failure = (text: string) => ({ status: 1, stderr: expect.stringContaining(text) });

async function withDatabase(deployed = true) {
  const [home, db] = [await instanceFolder(), uniqueName("db")];
  await home.run(`add postgres --name ${db}`);
  if (deployed) await home.run(`deploy ${db}`);
  return { home, db, password: home.yaml("secrets.yaml").apps[db].password };
}

const holdWithFinalizer = (namespace: string) =>
  client.create(configMap("anchor", {}, { namespace, finalizers: ["example.com/hold"] }));

it.concurrent("deploys after its dependency, shows drift, prunes, and reruns only a changed Job", async ({
  expect,
}) => {
  const { home, db, password } = await withDatabase(false);
  const web = uniqueName("web");
  await home.run(`add pantry --name ${web}`);
  expect(await home.attempt(`deploy ${web}`)).toMatchObject(failure(`needs ${db}, which is not deployed`));
  expect(await home.run("deploy --dry-run")).toContain(`+ create Job ${web}/db-init`);
  expect([await namespaceOf(db), await namespaceOf(web)]).toEqual([undefined, undefined]);
  expect(await home.status(db)).toMatchObject({ state: "ADDED" });

  expect(await home.run("deploy")).toContain("Failed to copy TLS secret wildcard-internal-wild-cloud-tls");
  expect((await secretsOf(web))!["store.password"]).toBe(password);
  const jobUid = async () => (await get("Job", web, "db-init")).metadata.uid;
  const firstJob = await jobUid();

  await client.patch(refTo("Deployment", web, "pantry"), { spec: { replicas: 0 } }, { manager: "someone" });
  await client.patch(refTo("Secret", web, `${web}-secrets`), { stringData: { "store.password": "out-of-sync" } });
  const status = await home.status(web);
  expect(status).toMatchObject({
    state: "DEPLOYED",
    drift: [{ kind: "Secret" }, { fields: [{ path: "spec.replicas", manager: "someone" }] }],
  });
  expect(JSON.stringify(status)).not.toContain(Buffer.from(password).toString("base64"));

  home.edit(`home/apps/${web}/kustomization.yaml`, "  - ingress.yaml\n", "");
  expect(await home.attempt(`diff ${web}`)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`- prune Ingress ${web}/pantry`),
  });
  await home.run(`deploy ${web}`);
  expect(await client.list({ apiVersion: "networking.k8s.io/v1", kind: "Ingress" }, { namespace: web })).toEqual([]);
  expect([await jobUid(), (await secretsOf(web))!["store.password"]]).toEqual([firstJob, password]);

  home.edit("home/secrets.yaml", password, "rotated");
  expect(await home.attempt(`deploy ${web}`)).toMatchObject(failure("runs with another password"));
  expect(await home.status(web)).toMatchObject({ state: "UPDATING" });
  expect(await home.run("deploy")).toMatch(/~ update Job \S+ \(it is deleted and made anew/);
  expect((await secretsOf(web))!["store.password"]).toBe("rotated");
  expect(await jobUid()).not.toBe(firstJob);
  expect(await home.attempt("diff")).toMatchObject({ status: 0, stdout: "" });
  expect(await home.attempt(`delete ${db} --yes`)).toMatchObject(failure(`is needed by ${web}`));
});

it.concurrent("keeps the password through an update, a rollback, a deleted Secret and a lost secrets.yaml", async ({
  expect,
}) => {
  const { home, db, password } = await withDatabase();
  const loseSecret = () => client.delete({ ...secretKind, namespace: db, name: `${db}-secrets` });
  const loseFile = () => rmSync(join(home.root, "home/secrets.yaml"));
  for (const [from, to] of [
    ["5432", "5433"],
    ["5433", "5432"],
  ]) {
    home.edit("catalog/postgres/service.yaml", from!, to!);
    await home.run(`update ${db}`);
    await loseSecret();
    await home.run("deploy");
    expect((await get("Service", db, "postgres")).spec.ports[0].targetPort).toBe(Number(to));
    expect(await secretsOf(db)).toEqual({ password });
  }

  loseFile();
  await home.run(`add ${db}`);
  expect(await home.run("deploy")).toContain("the cluster's values stand");
  expect([await secretsOf(db), home.yaml("secrets.yaml").apps[db]]).toEqual([{ password }, { password }]);

  loseFile();
  await loseSecret();
  expect(await home.attempt("deploy")).toMatchObject(
    failure(`is gone, while PersistentVolumeClaim ${db}/postgres-data remains`),
  );
  expect(await secretsOf(db)).toBeUndefined();
  await home.run("deploy --new-secrets");
  expect((await secretsOf(db))!.password).not.toBe(password);
});

it.concurrent("asks before it deletes, and drops the secrets with the data", async ({ expect }) => {
  const { home, db, password } = await withDatabase();
  expect(await home.attempt(`delete ${db}`)).toMatchObject({
    ...failure("pass --yes"),
    stdout: expect.stringContaining(`PersistentVolumeClaim ${db}/postgres-data (1Gi)`),
  });
  expect((await namespaceOf(db)).metadata.deletionTimestamp).toBeUndefined();
  await home.run(`delete ${db} --yes --timeout 2m`);
  expect([await namespaceOf(db), home.yaml("config.yaml").apps]).toEqual([undefined, {}]);
  expect(existsSync(join(home.root, "home/apps", db))).toBe(false);
  expect(home.read("home/secrets.yaml")).not.toContain(password);
  expect(await home.run(`delete ${db} --yes`)).toContain("deleted already");
  expect(await home.attempt("delete nope --yes")).toMatchObject(failure("app nope not found"));
});

it.concurrent("keeps the secrets while a retained volume remains", async ({ expect }) => {
  const { home, db, password } = await withDatabase();
  const volume = { apiVersion: "v1", kind: "PersistentVolume", metadata: { name: db } };
  const spec = {
    capacity: { storage: "1Gi" },
    accessModes: ["ReadWriteOnce"],
    csi: { driver: "example.com", volumeHandle: db },
  };
  await client.create({
    ...volume,
    spec: { ...spec, persistentVolumeReclaimPolicy: "Retain", claimRef: { namespace: db, name: "old" } },
  });
  expect(await home.run(`delete ${db} --yes --timeout 2m`)).toContain(`PersistentVolume ${db} is retained`);
  expect(await home.status(db)).toMatchObject({ state: "DELETED", message: "a copy of its secrets is kept" });
  await home.run(`add postgres --name ${db}`);
  await home.run("deploy");
  expect(await secretsOf(db)).toEqual({ password });
});

it.concurrent("does not wait on a stuck namespace, names what holds it, and removes finalizers only by flag", async ({
  expect,
}) => {
  const { home, db, password } = await withDatabase();
  await holdWithFinalizer(db);
  const held = `ConfigMap ${db}/anchor has the finalizer example.com/hold`;
  expect(await home.run(`delete ${db} --yes --timeout 100ms`)).toContain(held);
  await home.run(`add postgres --name ${db}`);
  const stuck = await home.attempt("deploy --namespace-wait 100ms");
  expect(stuck).toMatchObject(failure(held));
  expect(stuck.stderr.match(/try \d of 3/g)).toHaveLength(3);
  expect((await get("ConfigMap", db, "anchor")).metadata.finalizers).toHaveLength(1);

  await eventually(async () => (await get("ConfigMap", db, "anchor")).metadata.deletionTimestamp ?? false);
  await eventually(async () => (await home.attempt("deploy --force-finalizers --namespace-wait 2s")).status === 0);
  expect([await get("ConfigMap", db, "anchor"), await secretsOf(db)]).toEqual([undefined, { password }]);
});

it.concurrent("never gets past protection", async ({ expect }) => {
  const { home, db } = await withDatabase();
  const guarded = app(db, "guarded", { protected: true });
  await client.create(guarded);
  const refusal = failure(`protected resources: App ${db}/guarded`);
  expect(await home.attempt(`delete ${db} --yes --force-finalizers`)).toMatchObject(refusal);
  expect(await get("Deployment", db, "postgres")).toBeDefined();
  expect(home.yaml("config.yaml").apps[db]).toBeDefined();

  // An App that is protected after its own deletion has begun, and that somebody's finalizer holds.
  const ref = { ...guarded, ...guarded.metadata };
  await client.patch(ref, { metadata: { finalizers: ["example.com/hold"] }, spec: { protected: false } });
  await client.delete(ref);
  await client.delete({ ...namespaceKind, name: db });
  await client.patch(ref, { spec: { protected: true } });
  expect(await home.attempt("deploy --force-finalizers --namespace-wait 100ms")).toMatchObject(refusal);
  await client.patch(ref, { metadata: { finalizers: null } });
});

it.concurrent("leaves a namespace that it did not create, and deletes locally with the cluster away", async ({
  expect,
}) => {
  const [home, db] = [await instanceFolder(), await cluster.namespace()];
  await home.run(`add postgres --name ${db}`);
  await home.run("deploy");
  const secrets = await secretsOf(db);
  const away = {
    clusters: [{ name: "c", cluster: { server: `https://${deadHost}` } }],
    contexts: [{ name: "c", context: { cluster: "c", user: "u" } }],
  };
  home.write(
    "home/kubeconfig",
    JSON.stringify({ ...away, users: [{ name: "u", user: { token: "t" } }], "current-context": "c" }),
  );
  expect(await home.run(`delete ${db} --yes`)).toContain("may still be in the cluster");
  expect(home.yaml("secrets.yaml").retained[db]).toEqual(secrets);

  await home.run(`delete ${db} --yes --kubeconfig ${cluster.kubeconfig}`);
  expect(await get("Deployment", db, "postgres")).toBeUndefined();
  expect((await get("PersistentVolumeClaim", db, "postgres-data")).metadata.deletionTimestamp).toBeUndefined();
});

it.concurrent("lands commands that run at once, and loses nothing to a kill in mid-write", async ({ expect }) => {
  const { home, db, password } = await withDatabase(false);
  await Promise.all([
    home.run("add postgres --name one"),
    home.run("add postgres --name two"),
    home.run(`config ${db} port=1`),
  ]);
  expect(home.yaml("config.yaml").apps).toMatchObject({ one: {}, two: {}, [db]: { port: 1 } });

  for (const [index, file] of [
    ".holdfast-journal.holdfast-new",
    ".holdfast-journal",
    "secrets.yaml.holdfast-new",
  ].entries()) {
    const name = `killed-${index}`;
    const child = spawn(process.execPath, [
      inProject("dist/holdfast.js"),
      "catalog",
      "add",
      "postgres",
      "--name",
      name,
      ...home.flags,
    ]);
    const watcher = watch(join(home.root, "home"), (_, changed) => changed === file && child.kill("SIGKILL"));
    await once(child, "exit").finally(() => watcher.close());
    expect([home.yaml("config.yaml").apps[db].port, home.yaml("secrets.yaml").apps[db]]).toEqual([1, { password }]);
    const isAdded = (await home.run("list")).includes(name);
    expect(["config.yaml", "secrets.yaml"].map((path) => name in home.yaml(path).apps)).toEqual([isAdded, isAdded]);
  }
});
