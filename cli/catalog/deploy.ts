import type { ObjectChange } from "#shared/api/deployable.ts";
import { messageOf } from "#shared/failure.ts";
import type { KubeClient } from "#shared/kube/client.ts";
import { describeChanges } from "../changes.ts";
import { checkDependencies, compileFor } from "./checks.ts";
import { type CompiledApp, Compiler } from "./compiler.ts";
import type { Invocation } from "./edits.ts";
import { Engine, type SyncFlags } from "./engine.ts";
import { withInstance } from "./instance.ts";
import { withLock } from "./lock.ts";
import { ensureNamespace, outwaitTermination, readNamespace } from "./namespace.ts";

export interface DeployFlags extends SyncFlags {
  dryRun?: boolean;
  newSecrets?: boolean;
  forceFinalizers?: boolean;
  namespaceWait: number;
}

/** Deploys the apps, or all of them, each after those of them that it needs. */
export async function deploy(call: Invocation, client: KubeClient, names: string[], flags: DeployFlags): Promise<void> {
  const apps = await inDependencyOrder(call, names);
  for (const [index, app] of apps.entries()) {
    if (!flags.dryRun) await withLock(call.instance, `app-${app.name}`, () => deployOne(call, client, app, flags));
    else await rehearse(call, client, app, apps.slice(0, index), flags);
  }
}

/** What a deploy would change in the cluster. No file changes. */
export async function diff(call: Invocation, client: KubeClient, names: string[]): Promise<ObjectChange[]> {
  const changes: ObjectChange[] = [];
  for (const { name } of await inDependencyOrder(call, names))
    changes.push(...(await preview(call, client, name, true)));
  return changes;
}

function inDependencyOrder(call: Invocation, names: string[]): Promise<CompiledApp[]> {
  return withInstance(call.instance, async (instance) => {
    const wanted = names.length > 0 ? names : instance.appNames();
    const compiler = new Compiler(instance, call.signal);
    const ordered = new Set<CompiledApp>();
    const visit = (app: CompiledApp): void => {
      for (const provider of app.providers.values()) visit(provider);
      if (wanted.includes(app.name)) ordered.add(app);
    };
    for (const name of wanted) visit(await compiler.compile(name));
    return [...ordered];
  });
}

async function deployOne(
  call: Invocation,
  client: KubeClient,
  { name }: CompiledApp,
  flags: DeployFlags,
): Promise<void> {
  await outwaitTermination(client, name, { ...flags, waitMs: flags.namespaceWait, warn: call.warn });
  // The secrets are on disk before the cluster gets them.
  const app = await withInstance(call.instance, async (instance) => {
    const compiled = await compileFor(client, instance, name, { call, ...flags });
    await checkDependencies(client, compiled);
    instance.save("config", name);
    return compiled;
  });
  const log = (outcome: string) =>
    withInstance(call.instance, async (instance) => instance.save("deploy", name, outcome));
  try {
    const engine = await Engine.open(client, name, await ensureNamespace(client, name), call);
    const changes = await engine.preview(app);
    describeChanges(changes).forEach(call.say);
    (await engine.sync(app, flags)).forEach(call.warn);
    call.say(changes.length > 0 ? `deployed ${name}` : `${name} is deployed, and nothing changed`);
  } catch (error) {
    await log(`failed: ${messageOf(error)}`);
    throw error;
  }
  await log("deployed");
}

async function rehearse(
  call: Invocation,
  client: KubeClient,
  app: CompiledApp,
  earlier: CompiledApp[],
  flags: DeployFlags,
): Promise<void> {
  const providers = new Map([...app.providers].filter(([, provider]) => !earlier.includes(provider)));
  await checkDependencies(client, { ...app, providers });
  const changes = await preview(call, client, app.name, flags.newSecrets);
  describeChanges(changes).forEach(call.say);
  call.say(`${app.name}: ${changes.length > 0 ? "nothing was applied" : "nothing would change"} (dry run)`);
}

async function preview(
  call: Invocation,
  client: KubeClient,
  name: string,
  newSecrets?: boolean,
): Promise<ObjectChange[]> {
  const app = await withInstance(call.instance, (instance) => compileFor(client, instance, name, { call, newSecrets }));
  const engine = await Engine.open(client, name, await readNamespace(client, name), call);
  return engine.preview(app);
}
