import { crdOf } from "#shared/api/crd.ts";
import { defaultNamespace } from "#shared/api/names.ts";
import { resources } from "#shared/api/resources.ts";
import type { KubeClient } from "#shared/kube/client.ts";
import { namespaceKind } from "#shared/kube/kinds.ts";
import { eventually } from "../eventually.ts";
import { accessObjects } from "../manifests/access.ts";

const asInstaller = { manager: "local-cluster" };

/** Straight from the schemas, so that a change to one is tried without generating anything. */
export async function installCrds(client: KubeClient): Promise<void> {
  await Promise.all(resources.map((resource) => client.apply(crdOf(resource), asInstaller)));
  await eventually(() => Promise.all(resources.map((resource) => client.list(resource))));
}

export async function installAccounts(client: KubeClient): Promise<void> {
  await client.apply({ ...namespaceKind, metadata: { name: defaultNamespace } }, asInstaller);
  await Promise.all(accessObjects(defaultNamespace).map((object) => client.apply(object, asInstaller)));
}
