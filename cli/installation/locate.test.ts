import { expect, it } from "vitest";
import { ApiError } from "#shared/kube/errors.ts";
import { installedIn } from "./locate.ts";

const binding = { ClusterRoleBinding: { subjects: [{ namespace: "cd" }] } };
const configuration = {
  ValidatingWebhookConfiguration: { webhooks: [{ clientConfig: { service: { namespace: "cd" } } }] },
};

/** A user who may read only these kinds. */
const reading = (objects: Record<string, object>): any => ({
  get: async ({ kind }: { kind: string }) =>
    objects[kind] ?? Promise.reject(new ApiError(403, { message: "forbidden" })),
});

it.for([
  [binding, undefined, "cd"],
  [binding, "cd", "cd"],
  [configuration, undefined, "cd"],
  [{}, "mine", "mine"],
  [{}, undefined, "holdfast-system"],
] as const)("given %j and -n %s, looks in %s", async ([objects, claimed, namespace]) => {
  expect(await installedIn(reading(objects), claimed)).toBe(namespace);
});

it("refuses a namespace that the cluster contradicts", async () => {
  await expect(installedIn(reading(configuration), "shop")).rejects.toThrow("installed in cd, not in shop");
});
