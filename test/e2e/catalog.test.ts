import { expect, it } from "vitest";
import { cluster, http, images, inSync, statusOf } from "./support.ts";

/** A template whose pod serves the secret that it was started with. */
function template(name: string, key: string, manifest: object) {
  const script = 'echo "$SECRET" > /tmp/index.html; exec httpd -f -p 8080 -h /tmp';
  const container = {
    name: "web",
    image: "{{ .image }}",
    command: ["sh", "-c", script],
    env: [{ name: "SECRET", valueFrom: { secretKeyRef: { name: `${name}-secrets`, key } } }],
    readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1 },
    volumeMounts: [{ name: "tmp", mountPath: "/tmp" }],
  };
  const labels = { app: name };
  const pod = { terminationGracePeriodSeconds: 0, containers: [container], volumes: [{ name: "tmp", emptyDir: {} }] };
  return {
    [`${name}/manifest.yaml`]: JSON.stringify({ name, defaultConfig: { image: images.web }, ...manifest }),
    [`${name}/kustomization.yaml`]: "resources: [deployment.yaml, service.yaml]",
    [`${name}/deployment.yaml`]: JSON.stringify({
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name },
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
    }),
    [`${name}/service.yaml`]: JSON.stringify({
      apiVersion: "v1",
      kind: "Service",
      metadata: { name },
      spec: { selector: labels, ports: [{ port: 80, targetPort: 8080 }] },
    }),
  };
}

it("hands a generated password to the pods of an App and of its dependent, and rolls both when it changes", async () => {
  const namespace = await cluster.namespace();
  const repo = await cluster.repo({
    ...template("store", "password", { defaultSecrets: [{ key: "password" }] }),
    ...template("shop", "store.password", { requires: [{ name: "store" }], requiredSecrets: ["store.password"] }),
  });
  const appOf = (name: string) => ({
    apiVersion: "cd.wardn.space/v1alpha1",
    kind: "App",
    metadata: { namespace, name },
    spec: {
      source: { type: "Catalog", catalog: { template: name } },
      destination: { namespace },
      syncPolicy: { automated: true, prune: true, selfHeal: true },
    },
  });
  const catalog = { apiVersion: "holdfast.dev/v1alpha1", kind: "Catalog", metadata: { namespace, name: "default" } };
  await cluster.apply([{ ...catalog, spec: { git: { repoURL: repo.url } } }, appOf("shop"), appOf("store")]);
  await expect.poll(() => statusOf(namespace, "app/shop")).toMatchObject(inSync);
  await expect.poll(() => http(namespace, "store:80")).toMatch(/^[A-Za-z0-9]{32}\n$/);
  await expect.poll(() => http(namespace, "shop:80")).toBe(await http(namespace, "store:80"));

  const patch = { metadata: { annotations: { "holdfast.dev/keep-values": "true" } }, stringData: { password: "new" } };
  await cluster.kubectl(["patch", "-n", namespace, "secret/store-secrets", "-p", JSON.stringify(patch)]);
  for (const name of ["store", "shop"]) await expect.poll(() => http(namespace, `${name}:80`)).toBe("new\n");
  await cluster.kubectl(["delete", "-n", namespace, "app/shop", "app/store"]);
});
