import { remainingClaims } from "#shared/catalog/claims.ts";
import { secretOf } from "#shared/catalog/objects.ts";
import { isGenerated, type SecretValues } from "#shared/catalog/secrets.ts";
import { Failure } from "#shared/failure.ts";
import type { KubeClient } from "#shared/kube/client.ts";
import { type Secret, secretValues } from "#shared/kube/kinds.ts";
import { nameOf, refOf } from "#shared/kube/object.ts";
import { healthOf, holdsUp } from "../../controller/sync/health.ts";
import { rollsPods } from "../../controller/sync/order.ts";
import { AppSecrets } from "./app-secrets.ts";
import { type CompiledApp, Compiler } from "./compiler.ts";
import type { Invocation } from "./edits.ts";
import { type Instance, secretsFile } from "./instance.ts";

// What an instance asks the cluster before it deploys.

/** Why the app's workloads are not all running, if they are not. */
export async function troubleOf(client: KubeClient, { objects }: CompiledApp): Promise<string | undefined> {
  for (const ref of objects.map(refOf).filter(rollsPods)) {
    const live = await client.get(ref);
    const health = live && healthOf(live);
    if (!health || holdsUp(health)) return `${nameOf(ref)}: ${health?.message ?? "not in the cluster"}`;
  }
  return undefined;
}

export async function checkDependencies(client: KubeClient, app: CompiledApp): Promise<void> {
  for (const [reference, provider] of app.providers) {
    const refuse = (cause: string) =>
      new Failure("DependencyNotReady", `${app.name} needs ${provider.name}, which ${cause}`);
    const cure = `run 'holdfast catalog deploy ${provider.name}' first`;
    const live = await liveSecrets(client, provider.name);
    if (!live) throw refuse(`is not deployed: ${cure}`);
    const borrowed = app.manifest.requiredSecrets.filter((entry) => entry.reference === reference);
    const stale = borrowed.find(({ key }) => live[key] !== provider.secrets[key]);
    if (stale) throw refuse(`runs with another ${stale.key} than ${secretsFile} has: ${cure}`);
    const trouble = await troubleOf(client, provider);
    if (trouble) throw refuse(`is not ready (${trouble})`);
  }
}

/**
 * Compiles an app for this cluster. A value that was made here and never deployed gives way to the one that runs there,
 * so a lost secrets.yaml changes no password. Where the cluster has lost it too, data that it guards stops the deploy.
 */
export async function compileFor(
  client: KubeClient,
  instance: Instance,
  name: string,
  { call, newSecrets }: { call: Invocation; newSecrets?: boolean },
): Promise<CompiledApp> {
  const compiler = new Compiler(instance, call.signal);
  const app = await compiler.compile(name);
  compiler.notes.forEach(call.warn);
  const secrets = new AppSecrets(instance.secrets, name);
  const undeployed = secrets.undeployed(app.manifest.defaultSecrets);
  if (undeployed.length === 0) return app;

  const live = (await liveSecrets(client, name)) ?? {};
  const generated = app.manifest.defaultSecrets.filter(isGenerated);
  const areAllNew =
    generated.length > 0 && generated.every((secret) => undeployed.includes(secret) && !live[secret.key]);
  const claims = areAllNew && !newSecrets ? await remainingClaims(app.objects, client) : [];
  if (claims.length > 0) {
    const cause = `every copy of the generated secrets of ${name} is gone, while ${claims.map(nameOf).join(", ")} remains`;
    throw new Failure(
      "SecretsLost",
      `${cause}: restore ${secretsFile}, delete the claims, or deploy with --new-secrets`,
    );
  }
  for (const { key } of undeployed) secrets.confirm(key, live[key]);
  const recovered = undeployed.filter(({ key }) => live[key] && live[key] !== app.secrets[key]);
  if (recovered.length === 0) return app;
  call.warn(
    `${secretsFile} had lost ${recovered.map(({ key }) => key).join(", ")} of ${name}; the cluster's values stand`,
  );
  return new Compiler(instance, call.signal).compile(name);
}

export async function liveSecrets(client: KubeClient, name: string): Promise<SecretValues | undefined> {
  const secret = await client.get<Secret>(secretOf(name, name));
  return secret && secretValues(secret);
}
