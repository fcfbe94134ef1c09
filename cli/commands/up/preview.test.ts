import { expect, it } from "vitest";
import { previewOf, referencesOf } from "./preview.ts";

const services = [
  { name: "db", image: "db:1", shared: true },
  { name: "web", image: "web:1", replicas: 2 },
];
const original = {
  apiVersion: "nezal.dev/v1alpha1",
  kind: "Baseline",
  metadata: { namespace: "shop", name: "main", uid: "1" },
  spec: { application: "shop", services, protected: true, freeze: true },
};

it("keeps the original's services, and nothing that steers it", () => {
  expect(previewOf(original, "pr", { image: { web: "web:2" } })).toEqual({
    ...original,
    metadata: { namespace: "pr", name: "main" },
    spec: {
      application: "shop",
      services: [services[0], { ...services[1], image: "web:2" }],
      previewOf: { namespace: "shop", name: "main" },
    },
  });
});

it.each<[object, string]>([
  [{ image: { wbe: "web:2" } }, "there is no service wbe, only db, web"],
  [{ image: { db: "db:2" } }, "db is shared"],
  [{ ref: "feature" }, "shop/main has no source"],
])("refuses %j", (changes, message) => expect(() => previewOf(original, "pr", changes)).toThrow(message));

it("lists what a preview's own pods read, as optional only if all of them say so", () => {
  const web = {
    name: "web",
    env: [{ name: "A", valueFrom: { secretKeyRef: { name: "a", key: "k" } } }],
    envFrom: [{ secretRef: { name: "a", optional: true } }, { configMapRef: { name: "a", optional: true } }],
    imagePullSecrets: [{ name: "pull" }],
  };
  const references = referencesOf([web, { name: "db", shared: true, imagePullSecrets: [{ name: "theirs" }] }]);
  expect(references.map(({ kind, name, optional }) => [kind, name, optional])).toEqual([
    ["Secret", "a", undefined],
    ["ConfigMap", "a", true],
    ["Secret", "pull", undefined],
  ]);
});
