import type { Scene } from "../stage.ts";

export const rotation: Scene = {
  title: "The webhook looks after its own certificates",
  async play(stage) {
    await stage.run("holdfast certs rotate --ca", "Rotated");
    await stage.run("holdfast doctor");
  },
};
