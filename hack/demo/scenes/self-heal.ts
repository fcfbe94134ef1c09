import { dig } from "#shared/json.ts";
import { eventually } from "../../eventually.ts";
import { inSync } from "../props.ts";
import type { Scene } from "../stage.ts";

/** Goes on with the App of `sync`. */
export const selfHeal: Scene = {
  title: "An edit by hand is put back at once",
  async play(stage) {
    const web = { apiVersion: "apps/v1", kind: "Deployment", namespace: "shop", name: "web" };
    await stage.run("kubectl -n shop scale deployment web --replicas=0");
    await eventually(async () => dig(await stage.cluster.client.get(web), "spec", "replicas") === 2);
    await stage.run("kubectl -n shop rollout status deployment web");
    await stage.until("shop", "web", inSync);
    await stage.run("kubectl -n shop get deployment web", "2/2");
  },
};
