import { beforeAll, expect, it } from "vitest";
import {
  cluster,
  eventually,
  get,
  gitApp,
  helm,
  http,
  images,
  inSync,
  installChart,
  prepareNamespace,
  setting,
  statusOf,
  system,
  untilHealthy,
  webManifests,
} from "./support.ts";

// One story: the same pods have to live through each way of uninstalling in turn.

let namespace: string;
let resources: object[];
let podsAtFirst: unknown;

const pods = async () =>
  (await get(namespace, "pods")).items.map(({ metadata, status }: any) => ({
    uid: metadata.uid,
    deletionTimestamp: metadata.deletionTimestamp,
    restarts: status.containerStatuses?.[0].restartCount,
  }));

async function applyResources() {
  await cluster.apply(resources);
  await cluster.kubectl(["wait", "-f", "-", "--for=condition=Ready", "--timeout=3m"], resources);
  await eventually(async () => {
    expect(await statusOf(namespace)).toMatchObject(inSync);
    // This is what would let the garbage collector take the workload.
    const { uid } = (await get(namespace, "warbleapp/api")).metadata;
    expect((await get(namespace, "deployment/api")).metadata.ownerReferences).toMatchObject([{ uid }]);
  });
}

async function expectUntouched() {
  // The garbage collector works in order, so once it has taken this object it has had its chance at ours.
  const owner = JSON.parse(await cluster.kubectl(["create", "configmap", "-n", namespace, "owner", "-o", "json"]));
  const ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: "owner", uid: owner.metadata.uid }];
  await cluster.apply({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "owned", namespace, ownerReferences } });
  await cluster.kubectl(["delete", "configmap", "-n", namespace, "owner", "--cascade=foreground"]);

  expect(await pods()).toEqual(podsAtFirst);
  expect((await get(namespace, "deployments")).items).toHaveLength(resources.length);
  for (const service of ["web:80", "api:8080"]) await expect.poll(() => http(namespace, service)).toBe("hello\n");
}

const untilServicesGone = () => eventually(async () => (await get(system, "pods")).items.length === 0);
const ourCrds = () => cluster.kubectl(["get", "crds", "-l", "app.kubernetes.io/part-of=holdfast", "-o", "name"]);
const installManifests = async () => (await cluster.holdfast(["install", "--image", images.holdfast])).stdout;

async function installWithKubectl() {
  await cluster.apply(await installManifests(), "--server-side", "--force-conflicts");
  await prepareNamespace();
  // The plain manifests know nothing of the CA behind the tests' git server.
  const mount = { name: "trust", mountPath: "/trust" };
  const container = {
    name: "controller",
    env: [{ name: "NODE_EXTRA_CA_CERTS", value: "/trust/ca.crt" }],
    volumeMounts: [mount],
  };
  const patch = {
    spec: {
      template: { spec: { containers: [container], volumes: [{ name: "trust", configMap: { name: "test-ca" } }] } },
    },
  };
  await cluster.kubectl(["patch", "-n", system, "deployment/holdfast-controller", "--patch", JSON.stringify(patch)]);
  await cluster.kubectl(["rollout", "status", "-n", system, "deployment", "--timeout=5m"]);
  await untilHealthy();
}

beforeAll(async () => {
  namespace = await cluster.namespace();
  const repo = await cluster.repo({ "web.yaml": webManifests() });
  const warbleApp = {
    apiVersion: "warble.io/v1alpha1",
    kind: "WarbleApp",
    metadata: { namespace, name: "api" },
    spec: { image: images.web },
  };
  resources = [gitApp(namespace, repo.url), warbleApp];
  await applyResources();
  podsAtFirst = await pods();
  expect(podsAtFirst).toHaveLength(resources.length);
});

it("keeps workloads and CRDs through helm uninstall, and carries on after helm install", async () => {
  const crds = await ourCrds();
  await helm(["uninstall", "holdfast", "--wait"]);
  await untilServicesGone();
  expect(await ourCrds()).toBe(crds);
  await expectUntouched();

  await installChart();
  await applyResources();
  await expectUntouched();
});

it("keeps workloads when the CRDs are deleted under a running controller", async () => {
  await cluster.kubectl(["delete", "crds", "-l", "app.kubernetes.io/part-of=holdfast", "--timeout=3m"]);
  await expectUntouched();

  await installChart();
  await applyResources();
  await expectUntouched();
});

it("keeps workloads through holdfast uninstall, after which namespaces delete normally", async () => {
  const other = await cluster.namespace();
  await cluster.apply(gitApp(other, `${setting.git.url}/none.git`, { protected: true }));

  expect(await cluster.holdfast(["uninstall"])).toMatchObject({ status: 0 });
  expect((await get(system, "all,leases,roles")).items).toEqual([]);
  await cluster.kubectl(["delete", "namespace", other, "--timeout=3m"]);
  await expectUntouched();

  expect(await cluster.holdfast(["uninstall", "--purge"])).toMatchObject({ status: 0 });
  expect(await ourCrds()).toBe("");
  await helm(["uninstall", "holdfast"]);
  await expectUntouched();

  await installWithKubectl();
  await applyResources();
  await expectUntouched();
});

it("keeps workloads through kubectl delete -f install.yaml, and takes them up again with no records", async () => {
  await cluster.kubectl(["delete", "-f", "-", "--wait=false"], await installManifests());
  await cluster.kubectl(["wait", "--for=delete", `namespace/${system}`, "--timeout=3m"]);
  await expectUntouched();

  // The controller went with the rest, so finalizers may still hold the CRDs.
  expect(await cluster.holdfast(["uninstall"])).toMatchObject({ status: 0 });
  await expect.poll(ourCrds).toBe("");
  await expectUntouched();

  await installWithKubectl();
  await applyResources();
  await expectUntouched();

  expect(await cluster.holdfast(["uninstall", "--purge"])).toMatchObject({ status: 0 });
});
