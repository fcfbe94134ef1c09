import { expect, it, onTestFinished } from "vitest";
import { run } from "../../hack/run.ts";
import { startRegistry } from "../support/registry.ts";
import { cluster, forPods, http, inSync, pushImage, statusOf } from "./support.ts";

it("serves HTTP from a private image, and follows its tag when that moves", async () => {
  const [namespace, registry] = await Promise.all([cluster.namespace(), startRegistry()]);
  onTestFinished(() => registry.stop());
  const door = await registry.door({ ...forPods, login: { username: "robot", password: "sesame" } });
  const tag = `${registry.host}/web:stable`;
  await pushImage("web", tag);
  const image = {
    registryRef: "registry",
    pullSecretRef: "registry",
    repository: "web",
    tag: "stable",
    tagPolicy: "Follow",
    workload: { port: 8080, probe: { path: "/", periodSeconds: 1 } },
  };
  const spec = {
    source: { type: "Image", image },
    destination: { namespace },
    syncPolicy: { automated: true },
    interval: "2s",
  };
  const app = { apiVersion: "cd.wardn.space/v1alpha1", kind: "App", metadata: { namespace, name: "web" }, spec };
  await cluster.apply([door.secret("registry", namespace), app]);
  await expect.poll(() => statusOf(namespace)).toMatchObject(inSync);
  await expect.poll(() => http(namespace, "web:8080")).toBe("hello\n");

  const entrypoint = "sh,-c,echo moved >/dev/shm/index.html; exec httpd -f -p 8080 -h /dev/shm";
  await run("crane", ["mutate", "--entrypoint", entrypoint, tag]);
  const revision = (await run("crane", ["digest", tag])).trim();
  await expect.poll(() => statusOf(namespace)).toMatchObject({ ...inSync, revision });
  await expect.poll(() => http(namespace, "web:8080")).toBe("moved\n");
  await cluster.kubectl(["delete", "-n", namespace, "app/web"]);
});
