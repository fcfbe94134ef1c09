import { app, release } from "../props.ts";
import type { Scene } from "../stage.ts";

export const refusals: Scene = {
  title: "Mistakes are refused at kubectl apply",
  async play(stage) {
    const repoURL = "https://git.example.com/shop.git";
    const source = {
      type: "Git",
      git: { repoURL },
      helmChart: { repoURL: "https://charts.example.com", chart: "shop", version: "1.0.0" },
    };
    await stage.file("two-sources.yaml", app("default", "shop", repoURL, { source }));
    await stage.refused("kubectl apply -f two-sources.yaml", "exactly one source block");

    const insecure = { repository: "registry.example.com/packages/cache", tag: "1.0.0", insecure: true };
    await stage.file("insecure-release.yaml", release("default", "cache", { package: insecure }));
    await stage.refused("kubectl apply -f insecure-release.yaml", "insecure is not allowed");
  },
};
