import { expect, it, onTestFinished, vi } from "vitest";
import { kubeconfigFor } from "../../../../hack/cluster/kubeconfig.ts";
import { serve } from "../../../../test/support/registry.ts";
import { RegisteredClusters } from "./registered.ts";

it("keeps a kubeconfig through an outage of the server, but not once the cluster is gone", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const kubeconfig = kubeconfigFor({ url: "https://127.0.0.1:1", ca: "ca" }, "token");
  const statuses = [200, 503, 404, 503];
  const { url, close } = await serve((_, response) =>
    response.writeHead(statuses.shift()!).end(JSON.stringify({ kubeconfig })),
  );
  onTestFinished(close);
  const clusters = new RegisteredClusters({ serverUrl: url });
  const after = (ms: number) => {
    vi.setSystemTime(Date.now() + ms);
    return clusters.kubeconfig("production", new AbortController().signal);
  };

  const first = await after(0);
  expect(first.server.host).toBe("127.0.0.1:1");
  expect([await after(1000), statuses.length]).toEqual([first, 3]);
  expect(await after(61_000)).toBe(first);
  await expect(after(61_000)).rejects.toThrow("no cluster production is registered");
  await expect(after(61_000)).rejects.toThrow("answered 503");
});
