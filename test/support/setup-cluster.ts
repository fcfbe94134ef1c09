import { mkdir, mkdtemp } from "node:fs/promises";
import { resolve } from "node:path";
import type { TestProject } from "vitest/node";
import { bundle } from "../../hack/bundle.ts";
import type { ClusterInfo } from "../../hack/cluster/access.ts";
import { LocalCluster } from "../../hack/cluster/cluster.ts";

declare module "vitest" {
  interface ProvidedContext {
    cluster: ClusterInfo;
  }
}

/** Builds dist/, and starts the cluster that suites share. With HOLDFAST_TEST_DIR set, its logs are kept there. */
export async function setup(project: TestProject) {
  await bundle();
  const cluster = await LocalCluster.start({ audit: true, dir: await keptDir() });
  project.provide("cluster", cluster.info);
  return () => cluster.stop();
}

async function keptDir() {
  const parent = process.env.HOLDFAST_TEST_DIR;
  if (!parent) return undefined;
  await mkdir(parent, { recursive: true });
  const dir = await mkdtemp(resolve(parent, "run-"));
  console.log(`The shared cluster's logs are in ${dir}/logs`);
  return dir;
}
