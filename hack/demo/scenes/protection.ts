import { release } from "../props.ts";
import type { Scene } from "../stage.ts";

export const protection: Scene = {
  title: "What is protected cannot be deleted, not even with its namespace",
  async play(stage) {
    // Protection does not depend on the package, so this one is never served.
    const repository = `${new URL(stage.cluster.info.git.url).host}/packages/postgres`;
    await stage.namespace("data");
    await stage.file(
      "database.yaml",
      release("data", "database", { package: { repository, tag: "1.0.0" }, protected: true }),
    );
    await stage.run("kubectl apply -f database.yaml");
    await stage.refused("kubectl -n data delete release database", "protected");
    await stage.refused("kubectl delete namespace data", "database");
  },
};
