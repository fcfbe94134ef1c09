import { expect, it } from "vitest";
import { cluster, get, gitApp, http, inSync, statusOf, webManifests } from "./support.ts";

const refusal = (text: string | RegExp) => ({ status: 1, stderr: expect.stringMatching(text) });
const tryApply = (object: object) => cluster.tryKubectl(["apply", "-f", "-"], object);

it("refuses two source blocks, an insecure source and an insecure Release", async () => {
  const namespace = await cluster.namespace();
  const source = {
    type: "Git",
    git: { repoURL: "https://git.example.com/a.git" },
    helmChart: { repoURL: "https://example.com", chart: "a", version: "1.0.0" },
  };
  expect(await tryApply(gitApp(namespace, "", { source }))).toMatchObject(refusal("exactly one source block"));
  expect(await tryApply(gitApp(namespace, "http://git.example.com/a.git"))).toMatchObject(
    refusal("--allow-insecure-sources"),
  );
  const release = {
    apiVersion: "kubocd.kubotal.io/v1alpha1",
    kind: "Release",
    metadata: { name: "web", namespace },
    spec: { package: { repository: "registry.example.com/web", tag: "1.0.0", insecure: true } },
  };
  expect(await tryApply(release)).toMatchObject(refusal("insecure is not allowed without a matching packageRedirect"));
});

it("refuses what a source rule forbids", async () => {
  const namespace = await cluster.namespace();
  const policy = {
    apiVersion: "holdfast.dev/v1alpha1",
    kind: "SourcePolicy",
    metadata: { name: namespace },
    spec: {
      namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": namespace } },
      rules: [{ expression: "source.host == 'git.example.com'", message: "use a company host" }],
    },
  };
  await cluster.apply(policy);
  const dryRun = (url: string) => cluster.tryKubectl(["apply", "--dry-run=server", "-f", "-"], gitApp(namespace, url));
  await expect.poll(() => dryRun("https://other.example.com/a.git")).toMatchObject(refusal("use a company host"));
  expect(await dryRun("https://git.example.com/a.git")).toMatchObject({ status: 0 });
  await cluster.kubectl(["delete", "-f", "-"], policy);
});

it("protects an App, its namespace and its CRD until it is unprotected", async () => {
  const namespace = await cluster.namespace();
  const repo = await cluster.repo({ "web.yaml": webManifests() });
  await cluster.apply(gitApp(namespace, repo.url, { protected: true }));
  await expect.poll(() => statusOf(namespace)).toMatchObject(inSync);

  for (const target of ["app/web", `namespace/${namespace}`, "crd/apps.cd.wardn.space"]) {
    expect(await cluster.tryKubectl(["delete", "-n", namespace, target, "--wait=false"])).toMatchObject(
      refusal("protected"),
    );
  }
  expect((await get(namespace, `namespace/${namespace}`)).status.phase).toBe("Active");
  await expect.poll(() => http(namespace, "web:80")).toBe("hello\n");

  await cluster.apply(gitApp(namespace, repo.url, { protected: false }));
  await cluster.kubectl(["delete", "namespace", namespace, "--timeout=3m"]);
});
