import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type GitHost, serveGit } from "../cluster/git-server.ts";
import type { Pki } from "../cluster/pki.ts";
import { inProject } from "../paths.ts";
import { type ImageName, imageNames } from "./images.ts";
import type { Target } from "./target.ts";

/** What the tests are told, in the file that HOLDFAST_E2E names. */
export interface Setting {
  dir: string;
  kubeconfig: string;
  hostAddress: string;
  pki: Pki;
  git: GitHost;
  images: Record<ImageName, string>;
}

/** Starts the tests' git server, runs `command` against the cluster, and gives its exit status. */
export async function runSuite(dir: string, target: Target, command: string[]): Promise<number> {
  const life = new AbortController();
  const { kubeconfig, hostAddress, pki } = target;
  try {
    await mkdir(join(dir, "logs"), { recursive: true });
    const setting: Setting = {
      dir,
      kubeconfig,
      hostAddress,
      pki,
      git: await serveGit(join(dir, "git"), pki, life.signal, hostAddress),
      images: Object.fromEntries(imageNames.map((name) => [name, target.image(name)])) as Setting["images"],
    };
    await writeFile(join(dir, "setting.json"), JSON.stringify(setting), { mode: 0o600 });
    return await inForeground(command, { HOLDFAST_E2E: join(dir, "setting.json"), KUBECONFIG: kubeconfig });
  } finally {
    life.abort();
    await target.stop();
  }
}

export async function inForeground([program = "", ...args]: string[], env?: NodeJS.ProcessEnv): Promise<number> {
  // Ctrl-C reaches the child too; we stay, to clean up after it.
  process.on("SIGINT", () => {});
  const child = spawn(program, args, { cwd: inProject(), stdio: "inherit", env: { ...process.env, ...env } });
  const [status] = (await once(child, "close")) as [number | null];
  return status ?? 1;
}
