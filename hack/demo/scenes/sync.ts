import { app, deployment, inSync } from "../props.ts";
import type { Scene } from "../stage.ts";

export const sync: Scene = {
  title: "A good App follows git",
  async play(stage) {
    const banner = {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: "sale-banner" },
      data: { text: "Half price" },
    };
    const repo = await stage.cluster.repo({ "web.yaml": deployment("web", "shop:1.0"), "banner.yaml": banner }, "shop");
    await stage.namespace("shop");
    await stage.file("app.yaml", app("shop", "web", repo.url));
    await stage.run("kubectl apply -f app.yaml");
    await stage.until("shop", "web", inSync);
    await stage.run("kubectl -n shop get apps", "Healthy");

    stage.say("A commit moves the image to shop:1.1, and removes banner.yaml");
    const revision = await repo.commit(
      { "web.yaml": deployment("web", "shop:1.1"), "banner.yaml": null },
      "Release 1.1",
    );
    await stage.until("shop", "web", { ...inSync, revision });
    await stage.run("kubectl -n shop get deployment web -o wide", "shop:1.1");
    await stage.refused("kubectl -n shop get configmap sale-banner", "NotFound");
  },
};
