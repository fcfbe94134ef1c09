import { cp } from "node:fs/promises";
import { join } from "node:path";
import { defaultNamespace } from "#shared/api/names.ts";
import { kubocdVersion as apiVersion } from "#shared/api/release-package.ts";
import { startRegistryDaemon } from "../../cluster/registry.ts";
import { inProject } from "../../paths.ts";
import { release } from "../props.ts";
import type { Scene } from "../stage.ts";

export const packaged: Scene = {
  title: "A Release deploys a package of two charts, with parameters and a Context",
  async play(stage) {
    const { dir } = stage.cluster.info;
    const { host, daemon } = await startRegistryDaemon(join(dir, "logs"));
    try {
      await cp(inProject("examples/release"), join(dir, "shop"), { recursive: true });
      await stage.run(`holdfast pack shop/package.yaml -r ${host}/packages --plainHTTP`, "pushed");
      await stage.namespace("store");
      stage.say("This registry has no TLS, which only an administrator's packageRedirect can allow");
      const spec = {
        package: { repository: `${host}/packages/shop`, tag: "1.0.0" },
        contexts: [{ name: "production" }],
        parameters: { host: "shop" },
      };
      await stage.file("shop.yaml", [
        {
          apiVersion,
          kind: "Config",
          metadata: { name: "local-registry", namespace: defaultNamespace },
          spec: { packageRedirects: [{ oldPrefix: `${host}/`, insecure: true }] },
        },
        {
          apiVersion,
          kind: "Context",
          metadata: { name: "production", namespace: "store" },
          spec: { context: { domain: "example.com" } },
        },
        release("store", "shop", spec),
      ]);
      await stage.run("kubectl apply -f shop.yaml");
      await stage.run("kubectl -n store wait release/shop --for=condition=Ready --timeout=2m");
      await stage.run("kubectl -n store get releases", "shop.example.com");
    } finally {
      await daemon.kill();
    }
  },
};
