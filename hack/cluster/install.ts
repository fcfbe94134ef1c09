import { crdOf } from "#shared/api/crd.ts";
import { defaultNamespace } from "#shared/api/names.ts";
import { resources } from "#shared/api/resources.ts";
import { sourcePolicyResource } from "#shared/api/source-policy.ts";
import type { KubeClient } from "#shared/kube/client.ts";
import { namespaceKind } from "#shared/kube/kinds.ts";
import type { ConfigurationOptions } from "../../webhook/configuration.ts";
import { eventually } from "../eventually.ts";
import { accessObjects, admissionObjects, secretReaderBinding } from "../manifests/access.ts";

const asInstaller = { manager: "local-cluster" };

/** Straight from the schemas, so that a change to one is tried without generating anything. */
export async function installCrds(client: KubeClient): Promise<void> {
  await Promise.all(resources.map((resource) => client.apply(crdOf(resource), asInstaller)));
  await eventually(() => Promise.all(resources.map((resource) => client.list(resource))));
}

export async function installAccounts(client: KubeClient): Promise<void> {
  await client.apply({ ...namespaceKind, metadata: { name: defaultNamespace } }, asInstaller);
  const objects = [...accessObjects(defaultNamespace), secretReaderBinding(defaultNamespace)];
  await Promise.all(objects.map((object) => client.apply(object, asInstaller)));
}

export async function installWebhooks(client: KubeClient, options: ConfigurationOptions): Promise<void> {
  await Promise.all(admissionObjects(options).map((object) => client.apply(object, asInstaller)));
}

/** The API server learns of a configuration and its CA through a watch, so only a refusal proves that it has both. */
export async function awaitAdmission(client: KubeClient): Promise<void> {
  const { apiVersion, kind } = sourcePolicyResource;
  const broken = { apiVersion, kind, metadata: { name: "probe" }, spec: { rules: [{ expression: "(" }] } };
  await eventually(async () => {
    const outcome = await client.create(broken, { dryRun: true }).then(() => "it was admitted", String);
    if (!outcome.includes("denied the request")) throw new Error(`the webhook is not in force: ${outcome}`);
  });
}
