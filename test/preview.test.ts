import { it } from "vitest";
import { namespaceKind } from "#shared/kube/kinds.ts";
import { refOf } from "#shared/kube/object.ts";
import { intentOf } from "../controller/sync/intent.ts";
import { previewApply } from "../controller/sync/preview.ts";
import { cluster, eventually } from "./support/index.ts";
import { configMap } from "./support/sync.ts";

it("previews as a creation what a terminating namespace loses between the read and the dry run", async ({ expect }) => {
  const { client } = cluster;
  const namespace = await cluster.namespace();
  const options = { owner: `App ${namespace}/shop`, adopt: true, ignore: [] };
  const settings = (value: string) => intentOf(configMap("settings", { value }, { namespace }), options.owner);
  const live = await client.apply(settings("1"));
  // It keeps the namespace terminating for as long as we need.
  const anchor = await client.create(configMap("anchor", {}, { namespace, finalizers: ["example.com/hold"] }));
  await client.delete(refOf(live));
  await client.delete({ ...namespaceKind, name: namespace });
  const change = await eventually(async () => {
    await expect(client.apply(settings("2"), { dryRun: true })).rejects.toThrow("being terminated");
    return previewApply(client, settings("2"), async () => live, options);
  });
  await client.patch(refOf(anchor), { metadata: { finalizers: null } });
  expect(change).toEqual({ ...refOf(live), action: "Create" });
});
