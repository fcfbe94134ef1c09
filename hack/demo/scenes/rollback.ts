import { Repo } from "../../cluster/repo.ts";
import { deployment } from "../props.ts";
import type { Scene } from "../stage.ts";

/** Goes on with the App of `sync`. */
export const rollback: Scene = {
  title: "A bad commit is explained, and rolled back while git is down",
  async play(stage) {
    const repo = new Repo(stage.cluster.info.git, "shop");
    stage.say("A commit brings an image that crashes");
    await repo.commit({ "web.yaml": deployment("web", "shop:1.2-crash-loop") }, "Release 1.2");
    await stage.until("shop", "web", { healthStatus: "Degraded" });
    await stage.run("holdfast status -n shop web", "Degraded");

    stage.say("And now the git server is down");
    await repo.serve({ down: true });
    await stage.run("holdfast rollback -n shop web");
    await stage.run("kubectl -n shop get deployment web -o wide", "shop:1.1");
    await repo.serve({});
  },
};
