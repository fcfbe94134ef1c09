import { expect, it } from "vitest";
import { cluster, get, gitApp, http, images, inSync, statusOf, webManifests } from "./support.ts";

it("brings an App up from git, says why a bad commit is Degraded, and mends it with the next", async () => {
  const namespace = await cluster.namespace();
  const repo = await cluster.repo({ "web.yaml": webManifests() });
  await cluster.apply(gitApp(namespace, repo.url));
  await cluster.kubectl(["wait", "-n", namespace, "app/web", "--for=condition=Ready", "--timeout=3m"]);
  await expect.poll(() => http(namespace, "web:80")).toBe("hello\n");

  await repo.commit({ "web.yaml": webManifests(images.crash) });
  await expect
    .poll(() => statusOf(namespace))
    .toMatchObject({ healthStatus: "Degraded", healthReason: expect.stringMatching(/CrashLoopBackOff|crash/i) });
  expect(await http(namespace, "web:80")).toBe("hello\n");

  const revision = await repo.commit({ "web.yaml": webManifests() });
  await expect.poll(() => statusOf(namespace)).toMatchObject({ ...inSync, revision });

  await cluster.kubectl(["delete", "-n", namespace, "app/web"]);
  await expect.poll(async () => (await get(namespace, "pods,services")).items).toEqual([]);
});
