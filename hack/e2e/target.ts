import { randomBytes } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { isIPv4 } from "node:net";
import { join } from "node:path";
import { makePki, type Pki } from "../cluster/pki.ts";
import { run } from "../run.ts";
import { archiveOf, type ImageName, imageNames, localName } from "./images.ts";

/** A cluster that runs real pods and can pull the images. */
export interface Target {
  /** Holds this cluster alone. */
  kubeconfig: string;
  /** This machine, as pods reach it. The tests' git server and registry listen there. */
  hostAddress: string;
  pki: Pki;
  image: (name: ImageName) => string;
  stop(): Promise<unknown>;
}

export async function kindCluster(dir: string): Promise<Target> {
  const [name, kubeconfig] = [`holdfast-e2e-${randomBytes(3).toString("hex")}`, join(dir, "kubeconfig")];
  const stop = (): Promise<string> => run("kind", ["delete", "cluster", "--name", name, "--kubeconfig", kubeconfig]);
  await run("kind", ["create", "cluster", "--name", name, "--kubeconfig", kubeconfig, "--wait", "5m"]);
  try {
    for (const image of imageNames) await run("kind", ["load", "image-archive", "--name", name, archiveOf(dir, image)]);
    const gateways = await run("docker", [
      "network",
      "inspect",
      "kind",
      "--format",
      "{{range .IPAM.Config}}{{.Gateway}} {{end}}",
    ]);
    const hostAddress = gateways.split(" ").find(isIPv4);
    if (!hostAddress) throw new Error("Docker's network kind has no IPv4 gateway");
    return { kubeconfig, hostAddress, pki: await makePki(dir, [hostAddress]), image: localName, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

export interface NamedCluster {
  context: string;
  repository: string;
  hostAddress: string;
}

/** The tests install and uninstall Holdfast, so a cluster that has it already is refused. */
export async function namedCluster(dir: string, { context, repository, hostAddress }: NamedCluster): Promise<Target> {
  const kubeconfig = join(dir, "kubeconfig");
  await writeFile(kubeconfig, await run("kubectl", ["config", "view", "--context", context, "--minify", "--flatten"]), {
    mode: 0o600,
  });
  const crds = await run("kubectl", [
    "--kubeconfig",
    kubeconfig,
    "get",
    "crds",
    "-l",
    "app.kubernetes.io/part-of=holdfast",
    "-o",
    "name",
  ]);
  if (crds)
    throw new Error(`the cluster of the context ${context} has Holdfast, which the tests would remove: name another`);
  const tag = randomBytes(4).toString("hex");
  const image = (name: ImageName): string => `${repository}/${name}:e2e-${tag}`;
  for (const name of imageNames) await run("crane", ["push", archiveOf(dir, name), image(name)]);
  return { kubeconfig, hostAddress, pki: await makePki(dir, [hostAddress]), image, stop: async () => {} };
}
