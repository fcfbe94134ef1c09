import { afterAll, expect, it } from "vitest";
import { startRegistry } from "../support/registry.ts";
import { cluster, eventually, forPods, get, http, images, pushImage } from "./support.ts";

const untilReady = (namespace: string, resource: string) =>
  cluster.kubectl(["wait", "-n", namespace, resource, "--for=condition=Ready", "--timeout=3m"]);

const registry = await startRegistry();
afterAll(() => registry.stop());

it("serves a WarbleApp on port 8000, rolls it to a new tag, and leaves nothing behind", async () => {
  const namespace = await cluster.namespace();
  const { host } = await registry.door(forPods);
  for (const tag of ["1", "2"]) await pushImage("web", `${registry.host}/api:${tag}`);
  const app = (tag: string, more = {}) => ({
    apiVersion: "warble.io/v1alpha1",
    kind: "WarbleApp",
    metadata: { namespace, name: "api" },
    spec: { image: `${host}/api:${tag}`, port: 8000, env: [{ name: "PORT", value: "8000" }], ...more },
  });
  await cluster.apply(app("1"));
  await untilReady(namespace, "wapp/api");
  await expect.poll(() => http(namespace, "api:8000")).toBe("hello\n");

  await cluster.apply(app("2", { config: { "index.html": "configured" }, configPath: "/www" }));
  const running = async () => (await get(namespace, "pods")).items.map((pod: any) => pod.spec.containers[0].image);
  await expect.poll(running).toEqual([`${host}/api:2`]);
  await expect.poll(() => http(namespace, "api:8000")).toBe("configured");

  await cluster.kubectl(["delete", "-n", namespace, "wapp/api"]);
  await expect
    .poll(async () => (await get(namespace, "all,configmaps", "-l", "holdfast.dev/workload")).items)
    .toEqual([]);
});

// The front copies what the back serves, and the back lists no port. The root is read-only, so `touch` must fail.
const compose = `
services:
  back:
    image: ${images.web}
    secrets: [{source: page, target: /www/index.html}]
    labels: [nezal.dev/shared=true]
  front:
    image: ${images.web}
    user: "0"
    ports: ["80:8080"]
    tmpfs: /site
    environment: [GREETING=hello]
    entrypoint: [sh, -c]
    command:
      - |
        until page=$$(wget -qO- http://back:8080/); do sleep 1; done
        echo "$$GREETING $$page $$(touch /file 2>/dev/null || echo read-only)" > /site/index.html
        exec httpd -f -p 8080 -h /site
secrets:
  page: {external: true}
`;

it("brings a Compose file up as a Baseline and as a preview, where one service reaches the other", async () => {
  const namespace = await cluster.namespace();
  const repo = await cluster.repo({ "compose.yaml": compose });
  await cluster.apply([
    { apiVersion: "v1", kind: "Secret", metadata: { namespace, name: "page" }, stringData: { page: "back" } },
    {
      apiVersion: "nezal.dev/v1alpha1",
      kind: "Baseline",
      metadata: { namespace, name: "main" },
      spec: { application: "shop", source: { url: repo.url, kind: "compose" } },
    },
  ]);
  await untilReady(namespace, "baseline/main");
  await expect.poll(() => http(namespace, "front:8080")).toBe("hello back read-only\n");

  await repo.git("checkout", "-b", "feature");
  await repo.commit({ "compose.yaml": compose.replace("GREETING=hello", "GREETING=preview") });
  const preview = `${namespace}-pr`;
  expect(await cluster.holdfast(["up", preview, "--baseline", `${namespace}/main`, "--ref", "feature"])).toMatchObject({
    status: 0,
  });
  await expect.poll(() => http(preview, "front:8080")).toBe("preview back read-only\n");
  expect((await get(preview, "deployments")).items).toMatchObject([{ metadata: { name: "front" } }]);
  expect(await cluster.holdfast(["down", preview])).toMatchObject({ status: 0 });

  await cluster.kubectl(["delete", "-n", namespace, "baseline/main"]);
  await eventually(async () => (await get(namespace, "pods,services")).items.length === 0);
});
