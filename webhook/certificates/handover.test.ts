import { describe, expect, it } from "vitest";
import { withBundle } from "#shared/certificates/bundle.ts";
import { issueAuthority, issueServing } from "#shared/certificates/issue.ts";
import { fingerprintOf, type KeyPair } from "#shared/certificates/x509.ts";
import { planBundle, planHandover, TrustTracker } from "./handover.ts";

const now = Date.parse("2030-01-01T00:00:00Z");
const term = { now, lifetimeMs: 86_400_000 };
const hosts = ["hook.ns.svc"];

const [oldCa, newCa] = await Promise.all([issueAuthority(term), issueAuthority(term)]);
const [current, renewed, rotated] = await Promise.all([
  issueServing(oldCa, hosts, { now, lifetimeMs: 60_000 }),
  issueServing(oldCa, hosts, term),
  issueServing(newCa, hosts, term),
]);
const [older, newer] = [oldCa.certificate, newCa.certificate];

const webhook = { clientConfig: { service: { name: "hook", namespace: "ns" } } };
const blank = {
  apiVersion: "admissionregistration.k8s.io/v1",
  kind: "ValidatingWebhookConfiguration",
  metadata: { name: "holdfast" },
};
const holding = (...authorities: KeyPair[]) =>
  withBundle(
    { ...blank, webhooks: [webhook, webhook] },
    authorities.map(({ certificate }) => certificate),
  );

describe("planHandover", () => {
  const trust = { hosts, published: [older, newer], settled: [older] };
  const midway = { serving: current, offered: { pair: rotated, authorities: [newer] }, trust, othersServe: true, now };

  it.each([
    ["the certificate is already served", { serving: rotated }, "keep"],
    ["the new CA is not published", { trust: { ...trust, published: [older] } }, "wait"],
    ["the new CA was only just published", {}, "wait"],
    ["the new CA has settled", { trust: { ...trust, settled: [older, newer] } }, "switch"],
    [
      "the CA is the same",
      { offered: { pair: renewed, authorities: [older] }, trust: { ...trust, settled: [] } },
      "switch",
    ],
    ["what is served has expired", { now: now + 61_000, trust: { ...trust, published: [older] } }, "switch"],
    ["what is served is no longer trusted", { trust: { hosts, published: [newer], settled: [] } }, "switch"],
    ["a replica starts in the middle of a rotation", { serving: undefined }, "wait"],
    ["the only replica starts", { serving: undefined, othersServe: false }, "switch"],
    [
      "the second replica of an install starts",
      { serving: undefined, trust: { hosts, published: [newer], settled: [] } },
      "switch",
    ],
    ["the API server calls another name", { trust: { ...trust, hosts: ["10.0.0.1"] } }, "refuse"],
    ["there is no configuration", { trust: { hosts: [], published: [], settled: [] } }, "switch"],
    [
      "nobody names a CA",
      { offered: { pair: rotated, authorities: [] }, trust: { hosts, published: [], settled: [] } },
      "switch",
    ],
    [
      "the pair has no ca.crt and an unknown CA",
      { offered: { pair: rotated, authorities: [] }, trust: { ...trust, published: [older] } },
      "wait",
    ],
  ])("when %s", (_name, difference, step) => {
    expect(planHandover({ ...midway, ...difference }).step).toBe(step);
  });
});

describe("planBundle", () => {
  const fingerprints = (...authorities: KeyPair[]) =>
    authorities.map(({ certificate }) => fingerprintOf(certificate)).sort();

  it("adds our CA, and keeps another until it is retired", () => {
    expect(planBundle(holding(oldCa), [newer], new Set())?.map(fingerprintOf)).toEqual(fingerprints(oldCa, newCa));
    expect(planBundle(holding(oldCa), [newer], new Set(fingerprints(oldCa)))?.map(fingerprintOf)).toEqual(
      fingerprints(newCa),
    );
  });

  it("leaves the bundle alone when cert-manager injects it, or when there is no CA to publish", () => {
    const metadata = { name: "holdfast", annotations: { "cert-manager.io/inject-ca-from": "ns/hook" } };
    expect(planBundle({ ...holding(), metadata }, [newer], new Set())).toBeUndefined();
    expect(planBundle(holding(oldCa), [], new Set(fingerprints(oldCa)))).toBeUndefined();
  });
});

describe("TrustTracker", () => {
  it("counts a CA as settled once every bundle has held it without a break", () => {
    const tracker = new TrustTracker(10);
    const settledAt = (time: number, second = holding(newCa)) =>
      tracker.observe([holding(newCa), second], [], time).settled.length;
    expect([settledAt(0), settledAt(9), settledAt(10, holding()), settledAt(11), settledAt(20), settledAt(21)]).toEqual(
      [0, 0, 0, 0, 0, 1],
    );
  });

  it("retires a CA once nobody has needed it for as long", () => {
    const tracker = new TrustTracker(10);
    const retiredAt = (time: number, ...needed: string[]) =>
      tracker.observe([holding(oldCa)], needed, time).retired.size;
    expect([retiredAt(0), retiredAt(50, fingerprintOf(older)), retiredAt(51), retiredAt(61)]).toEqual([0, 0, 0, 1]);
  });
});
