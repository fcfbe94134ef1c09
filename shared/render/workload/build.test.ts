import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { dig } from "../../json.ts";
import { buildWorkload, urlOf } from "./build.ts";
import { literal, serviceName } from "./text.ts";
import type { Workload } from "./workload.ts";

const web: Workload = {
  name: "web",
  namespace: "shop",
  image: "web:1",
  replicas: 2,
  ports: [{ name: "http", port: 8000 }],
};
const podOf = (workload: Workload) => dig(buildWorkload(workload), 0, "spec", "template", "spec");

describe("buildWorkload", () => {
  it("runs an ordinary image as it is, behind a Service that selects its pods", () => {
    const [deployment, service, ...rest] = buildWorkload(web);
    expect(rest).toEqual([]);
    expect(podOf(web)).toStrictEqual({
      enableServiceLinks: false,
      containers: [{ name: "web", image: "web:1", ports: [{ name: "http", containerPort: 8000, protocol: "TCP" }] }],
    });
    expect(dig(deployment, "spec", "replicas")).toBe(2);
    expect(service?.spec).toStrictEqual({
      selector: { "holdfast.dev/workload": "web" },
      ports: [{ name: "http", port: 8000, targetPort: 8000, protocol: "TCP" }],
    });
    expect(dig(deployment, "spec", "template", "metadata", "labels")).toMatchObject({ "holdfast.dev/workload": "web" });
  });

  it("leaves the replica count to an autoscaler", () => {
    const [deployment, , autoscaler] = buildWorkload({ ...web, autoscaling: { min: 2, max: 5, cpuPercent: 70 } });
    expect(deployment?.spec).not.toHaveProperty("replicas");
    expect(autoscaler?.spec).toMatchObject({
      scaleTargetRef: { kind: "Deployment", name: "web" },
      minReplicas: 2,
      maxReplicas: 5,
      metrics: [{ resource: { name: "cpu", target: { averageUtilization: 70 } } }],
    });
  });

  it("routes an Ingress to the first port, with TLS when it has a Secret", () => {
    const workload = { ...web, ingress: { host: "shop.example", tlsSecret: "shop-tls" } };
    expect(buildWorkload(workload)[2]?.spec).toMatchObject({
      tls: [{ hosts: ["shop.example"], secretName: "shop-tls" }],
      rules: [
        { host: "shop.example", http: { paths: [{ backend: { service: { name: "web", port: { number: 8000 } } } }] } },
      ],
    });
    expect(urlOf(workload)).toBe("https://shop.example");
    expect(urlOf({ ingress: { host: "shop.example" } })).toBe("http://shop.example");
  });

  it("gives a workload with no ports a headless Service, so that its name resolves", () => {
    expect(buildWorkload({ ...web, ports: [] })[1]?.spec).toMatchObject({ clusterIP: "None" });
  });

  it("lists a variable, a container port and a volume once, as server-side apply demands", () => {
    const pod = podOf({
      ...web,
      env: ["first", "last"].map((value) => ({ name: "A", value })),
      ports: [80, 8080].map((port) => ({ name: `http-${port}`, port, targetPort: 8000 })),
      mounts: ["/a", "/b"].map((path) => ({ volume: "data", source: { emptyDir: {} }, path })),
    });
    expect(pod).toMatchObject({
      containers: [{ env: [{ value: "last" }], ports: [{ containerPort: 8000 }], volumeMounts: [{}, {}] }],
      volumes: [{ name: "data", emptyDir: {} }],
    });
  });
});

describe("serviceName", () => {
  it.each([
    ["web", "web"],
    ["Order_API", "order-api"],
    ["_db.v2_", "db-v2"],
    ["2fa", "svc-2fa"],
  ])("makes %s %s", (text, name) => expect(serviceName(text)).toBe(name));

  it("always gives a name that a Service may have", () => {
    const valid = (text: string) => /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/.test(serviceName(text));
    fc.assert(fc.property(fc.string({ maxLength: 100, size: "max" }), valid), { seed: 1, examples: [[""], ["--"]] });
  });

  it("keeps long names apart", () => {
    expect(serviceName(`${"a".repeat(70)}1`)).not.toBe(serviceName(`${"a".repeat(70)}2`));
  });
});

it("spells literal text so that the kubelet's expansion gives it back", () => {
  const expand = (text: string) => text.replace(/\$\$|\$\([^)]*\)/g, (match) => (match === "$$" ? "$" : "EXPANDED"));
  const text = fc.string({ unit: fc.constantFrom("$", "(", ")", "A", "{") });
  fc.assert(
    fc.property(text, (value) => expand(literal(value)) === value),
    { seed: 1, numRuns: 500 },
  );
});
