import { describe, expect, it } from "vitest";
import { appResource } from "../api/app.ts";
import { parseResource } from "../api/parse.ts";
import { renderImage } from "./image.ts";
import { storeReferencesOf } from "./image-store.ts";

function render(fields: object = {}, name = "api") {
  const image = { repository: "ghcr.io/acme/api", tag: "v1", ...fields };
  const spec = { source: { type: "Image", image }, destination: { namespace: "shop" } };
  const app = parseResource(appResource, { apiVersion: appResource.apiVersion, kind: "App", metadata: { name }, spec });
  const { objects, url } = renderImage(app, app.spec.source.image!, "ghcr.io/acme/api:v1");
  const kinds: Record<string, any> = Object.fromEntries(objects.map((object) => [object.kind, object]));
  const pod = kinds.Deployment.spec.template.spec;
  return { kinds, url, pod, container: pod.containers[0] };
}

describe("an Image App", () => {
  it("is one replica on port 80, with a TCP probe and modest requests", () => {
    const { kinds, container, url } = render();
    expect(Object.keys(kinds)).toEqual(["Deployment", "Service"]);
    expect(kinds.Deployment).toMatchObject({ metadata: { name: "api", namespace: "shop" }, spec: { replicas: 1 } });
    expect(kinds.Service.spec.ports).toMatchObject([{ port: 80, targetPort: 80 }]);
    expect(container.readinessProbe).toEqual({ tcpSocket: { port: 80 } });
    expect(container.resources).toEqual({ requests: { cpu: "100m", memory: "128Mi" } });
    expect(url).toBeUndefined();
  });

  it("takes every field", () => {
    const probe = { path: "/ready", initialDelaySeconds: 3, periodSeconds: 4, failureThreshold: 5 };
    const { kinds, pod, container, url } = render({
      pullSecretRef: "pull",
      workload: { port: 8080, replicas: 0, probe },
      ingress: { enabled: true, host: "api.example.com", tlsSecretRef: "tls", className: "nginx" },
    });
    const { path, ...timing } = probe;
    expect(kinds.Deployment.spec.replicas).toBe(0);
    expect(pod.imagePullSecrets).toEqual([{ name: "pull" }]);
    expect(container.readinessProbe).toEqual({ httpGet: { path, port: 8080 }, ...timing });
    expect(kinds.Ingress.spec).toMatchObject({ ingressClassName: "nginx", tls: [{ secretName: "tls" }] });
    expect(url).toBe("https://api.example.com");
  });

  it("leaves out what is switched off", () => {
    const off = { workload: { probe: { disabled: true } }, ingress: { host: "a.example" }, autoscaling: { max: 9 } };
    const { kinds, container } = render(off);
    expect(Object.keys(kinds)).toEqual(["Deployment", "Service"]);
    expect(container).not.toHaveProperty("readinessProbe");
  });

  it("leaves the replica count to its autoscaler", () => {
    const { kinds } = render({ workload: { replicas: 2 }, autoscaling: { enabled: true, min: 5 } });
    expect(kinds.Deployment.spec).not.toHaveProperty("replicas");
    expect(kinds.HorizontalPodAutoscaler.spec).toMatchObject({
      minReplicas: 5,
      maxReplicas: 5,
      metrics: [{ resource: { target: { averageUtilization: 80 } } }],
    });
  });

  it("never requests more than a limit", () => {
    const { container } = render({ workload: { resources: { limits: { cpu: "50m" } } } });
    expect(container.resources).toEqual({ requests: { memory: "128Mi" }, limits: { cpu: "50m" } });
  });

  it("passes literals as they are, and stored values through a Secret that it renders empty", () => {
    const store = { id: "vault", path: "shop/db", key: "password" };
    const env = [
      { name: "PRICE", value: "$(FIVE)" },
      { name: "TOKEN", secretRef: { name: "api", key: "token" } },
      { name: "db:password", store },
    ];
    const { kinds, container } = render({ workload: { env } });
    expect(container.env).toEqual([
      { name: "PRICE", value: "$$(FIVE)" },
      { name: "TOKEN", valueFrom: { secretKeyRef: { name: "api", key: "token" } } },
      { name: "db:password", valueFrom: { secretKeyRef: { name: "api-store", key: "db.3apassword" } } },
    ]);
    expect(storeReferencesOf(kinds.Secret)).toEqual([["db.3apassword", store]]);
    expect(kinds.Secret).not.toHaveProperty("data");
  });

  it("gets a name that a Service may have", () => {
    expect(render({}, "api.v2").kinds.Service.metadata.name).toBe("api-v2");
  });

  it.each([
    [{ workload: { env: [{ name: "A", value: "1", secretRef: { name: "s", key: "k" } }] } }, "set only one of"],
    [{ autoscaling: { min: 3, max: 2 } }, "min must not be above max"],
    [{ ingress: { host: "https://api.example.com" } }, "with no scheme or port"],
  ])("is refused for %j", (fields, cause) => expect(() => render(fields)).toThrow(cause));
});
