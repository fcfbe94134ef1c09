import { describe, expect, it } from "vitest";
import type { Entries } from "./entries.ts";
import { issueAuthority, issueServing } from "./issue.ts";
import { planRotation } from "./rotation.ts";
import { readCertificateSecret, rotateAnnotation, withCertificates } from "./secret.ts";
import { pemPairOf } from "./x509.ts";

const now = Date.parse("2030-01-01T00:00:00Z");
const day = 86_400_000;
const names = ["hook.ns.svc"];
const empty = { apiVersion: "v1", kind: "Secret", metadata: { name: "tls" } };

const [ca, otherCa] = await Promise.all([
  issueAuthority({ now, lifetimeMs: 300 * day }),
  issueAuthority({ now, lifetimeMs: day }),
]);
const [serving, otherServing] = await Promise.all([
  issueServing(ca, names, { now, lifetimeMs: 90 * day }),
  issueServing(otherCa, names, { now, lifetimeMs: day }),
]);
const secret = withCertificates(empty, ca, serving);
const stored = readCertificateSecret(secret);

const changed = (entries: Entries) => ({ ...stored, entries: { ...stored.entries, ...entries } });
const annotated = (annotations: Record<string, string>) => ({
  ...secret,
  metadata: { ...secret.metadata, annotations: { ...secret.metadata.annotations, ...annotations } },
});

describe("planRotation", () => {
  it.each([
    [0, { step: "keep" }],
    [59.9, { step: "keep" }],
    [60, { step: "issue-certificate", reason: "the certificate is due for renewal" }],
    [91, { step: "issue-certificate", reason: "tls.crt expired at 2030-04-01T00:00:00.000Z" }],
    [200, { step: "issue-ca", reason: "the CA is due for renewal" }],
    [301, { step: "issue-ca", reason: "the CA expired at 2030-10-28T00:00:00.000Z" }],
    [-1, { step: "issue-ca", reason: "the CA is not valid before 2029-12-31T23:00:00.000Z" }],
  ])("on day %d", (days, step) => {
    expect(planRotation(stored, names, now + days * day)).toMatchObject(step);
  });

  const [other, leaf] = [pemPairOf(otherServing), pemPairOf(serving)];
  it.each([
    [{ "ca.crt": "junk" }, "issue-ca", "ca.crt cannot be read: it holds no PEM certificate"],
    [{ "ca.key": undefined }, "issue-ca", "ca.key is missing"],
    [{ "ca.key": other.key }, "issue-ca", "ca.key is not the key"],
    [{ "ca.crt": leaf.cert, "ca.key": leaf.key }, "issue-ca", "not an RSA certificate authority"],
    [{ "tls.crt": leaf.cert.slice(0, 400) }, "issue-certificate", "damaged or cut short"],
    [{ "tls.key": "" }, "issue-certificate", "tls.key cannot be read"],
    [{ "tls.key": other.key }, "issue-certificate", "tls.key is not the key"],
    [{ "tls.crt": other.cert, "tls.key": other.key }, "issue-certificate", "not signed by a valid CA"],
  ])("repairs damage %# and no more", (entries, step, reason) => {
    expect(planRotation(changed(entries), names, now)).toMatchObject({ step, reason: expect.stringContaining(reason) });
  });

  it("starts with a CA", () => {
    expect(planRotation(readCertificateSecret(undefined), names, now).step).toBe("issue-ca");
  });

  it("adds a missing name and keeps those of other replicas", () => {
    expect(planRotation(stored, ["10.0.0.1"], now)).toMatchObject({
      step: "issue-certificate",
      names: [...names, "10.0.0.1"],
    });
  });

  it.each([
    ["certificate", "issue-certificate"],
    ["ca", "issue-ca"],
  ])("answers a request for a new %s once", (target, step) => {
    const asked = annotated({ [rotateAnnotation]: target });
    expect(planRotation(readCertificateSecret(asked), names, now).step).toBe(step);
    expect(planRotation(readCertificateSecret(withCertificates(asked, ca, serving)), names, now).step).toBe("keep");
  });

  it.each([
    ["cert-manager", readCertificateSecret(annotated({ "cert-manager.io/certificate-name": "hook" }))],
    ["a later version of Holdfast", readCertificateSecret(annotated({ "holdfast.dev/format": "2" }))],
    ["whoever made it", { ...changed({ "ca.key": undefined }), issuedByUs: false }],
  ])("leaves a Secret to %s", (keptBy, foreign) => {
    expect(planRotation(foreign, ["another.name"], now)).toEqual({ step: "leave", keptBy });
  });
});
