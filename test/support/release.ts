import { afterAll, beforeAll } from "vitest";
import { releaseResource } from "#shared/api/release.ts";
import { release } from "./admission.ts";
import { cluster } from "./index.ts";
import { pushPackage } from "./packages.ts";
import { type Door, type Registry, startRegistry } from "./registry.ts";
import { Deployed } from "./sync.ts";

type Fields = Record<string, any>;

/** Filled before the first test of a file that calls `useRegistry()`. The services trust `door`. */
export const served = {} as { registry: Registry; door: Door };

export function useRegistry() {
  beforeAll(async () => {
    served.registry = await startRegistry();
    served.door = await served.registry.door({ pki: cluster.info.pki });
  });
  afterAll(() => served.registry.stop());
}

export class TestRelease extends Deployed {
  /** Its repository in the registry. */
  get path() {
    return `${this.namespace}/${this.name}`;
  }

  push(fields?: Fields, chart?: Record<string, string>) {
    return pushPackage(served.registry, this.path, fields, chart);
  }

  async create(spec: Fields = {}, door = served.door) {
    const where = { repository: `${door.host}/${this.path}`, ...spec.package };
    await this.cluster.client.apply(release(this.namespace, this.name, { ...spec, package: where }));
    return this;
  }

  /** Its status, once it is in this phase with a message that holds this text. */
  async phase(phase: string, text = ""): Promise<Fields> {
    return (await this.until((status) => status.phase === phase && (status.message ?? "").includes(text))).status;
  }

  /** What the echo chart of a module was given. */
  async values(module?: string): Promise<Fields | undefined> {
    const echo = await this.object("ConfigMap", module ? `${this.name}-${module}` : this.name);
    return echo && JSON.parse(echo.data.values);
  }
}

/** A Release that is neither pushed nor created yet. */
export async function newRelease(namespace?: string, name = "shop") {
  return new TestRelease(cluster, releaseResource, namespace ?? (await cluster.namespace()), name);
}

/** Pushes a package and creates a Release of it. */
export async function deploy(source: Fields = {}, spec: Fields = {}, namespace?: string, name?: string) {
  const made = await newRelease(namespace, name);
  await made.push(source);
  return made.create(spec);
}
