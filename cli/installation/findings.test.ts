import { expect, it } from "vitest";
import { appResource } from "#shared/api/app.ts";
import { crdOf } from "#shared/api/crd.ts";
import { ApiError } from "#shared/kube/errors.ts";
import { admissionFinding, certificateFindings, crdFindings, deploymentFindings, leaderFindings } from "./findings.ts";

const now = Date.parse("2030-01-01T00:00:00Z");
const inDays = (days: number) => new Date(now + days * 86_400_000).toISOString();
const object = (name: string, rest: object): any => ({ metadata: { name, namespace: "cd" }, ...rest });
const finding = (level: string, message: RegExp) => [
  expect.objectContaining({ level, message: expect.stringMatching(message) }),
];

it.each([
  [{ status: { conditions: [{ type: "Established", status: "True" }] } }, finding("ok", /established/)],
  [{ status: { conditions: [{ type: "Established", status: "False" }] } }, finding("fault", /not established/)],
  [{ metadata: { name: "apps", deletionTimestamp: inDays(0) } }, finding("fault", /being deleted/)],
])("judges a CRD with %j", (fields, expected) => {
  expect(crdFindings([[appResource, { ...crdOf(appResource), ...fields }]])).toEqual(expected);
});

it.each([
  [2, 2, finding("ok", /2 of 2/)],
  [2, 1, finding("warning", /1 of 2 replicas ready; ImagePullBackOff: no such image$/)],
  [2, undefined, finding("fault", /0 of 2/)],
  [0, undefined, finding("fault", /scaled to zero/)],
])("judges a Deployment of %s with %s ready", (replicas, readyReplicas, expected) => {
  const waiting = { reason: "ImagePullBackOff", message: "no such image" };
  const pod = object("pod", { status: { containerStatuses: [{ state: { waiting } }] } });
  const deployment = object("holdfast-webhook", { spec: { replicas }, status: { readyReplicas } });
  expect(deploymentFindings(deployment, [pod, pod])).toEqual(expected);
});

it.each([
  [{ stamped: false }, finding("fault", /without calling it/)],
  [{ error: new Error('admission webhook "vapp.holdfast.dev" denied the request') }, finding("ok", /reaches it/)],
  [
    { error: new Error('admission webhook "other.example.com" denied the request') },
    finding("fault", /before it got there/),
  ],
  [{ error: new ApiError(403, { message: "apps is forbidden" }) }, finding("fault", /forbidden/)],
])("judges the dry run %o", (outcome, expected) => {
  expect([admissionFinding(outcome, "cd")]).toEqual(expected);
});

it.each([
  [undefined, 3, "ca", finding("ok", /expires in 3d/)],
  ["/tls", 3, "ca", finding("warning", /expires in 3d/)],
  ["/tls", 30, "ca", finding("ok", /expires in 30d/)],
  [undefined, -1, "ca", finding("fault", /has expired/)],
  [undefined, 30, "another", finding("fault", /does not trust/)],
])("judges a certificate from %s with %s days left, while %s is trusted", (provider, days, trusted, expected) => {
  const serving = { fingerprint: "leaf", expires: inDays(days) };
  const replicas = [{ name: "pod", provider, serving, ca: { fingerprint: "ca", expires: inDays(900) }, needs: [] }];
  const bundles = [{ kind: "Configuration", trusted: [trusted], present: [trusted], injectedByCertManager: false }];
  expect(certificateFindings({ replicas, bundles }, "cd", now)).toEqual(expected);
});

it.each([
  ["holdfast-controller", 0, finding("ok", /pod holds/)],
  ["holdfast-controller", -3, finding("fault", /nobody holds.*3d ago/)],
  ["holdfast-webhook", 0, finding("fault", /has ever led/)],
])("judges the Lease %s, renewed at day %s", (name, days, expected) => {
  const lease = object(name, { spec: { holderIdentity: "pod", renewTime: inDays(days), leaseDurationSeconds: 15 } });
  expect(leaderFindings([lease], "cd", now)).toEqual(expected);
});
