import type { X509Certificate } from "node:crypto";
import { z } from "zod";
import { dig } from "../json.ts";
import { leaseKind } from "../kube/kinds.ts";
import type { KubeObject } from "../kube/object.ts";
import { expiryOf, fingerprintOf } from "./x509.ts";

// Each webhook replica says what it serves in a Lease of its own. That is how the replicas know when an old CA may go,
// and how the command line knows that a rotation is over, without a route to any pod.

export const replicaLabel = "holdfast.dev/webhook-replica";
export const replicaLeaseMs = 30_000;

const reportAnnotation = "holdfast.dev/certificates";

const summary = z.object({ fingerprint: z.string(), expires: z.iso.datetime() });
const report = z.object({
  /** Where an operator's own certificate comes from; absent when Holdfast issues it. */
  provider: z.string().optional(),
  serving: summary.optional(),
  /** The CA that vouches for it. */
  ca: summary.optional(),
  /** Fingerprints of the CAs behind what the replica serves and what it is about to serve. */
  needs: z.array(z.string()),
  /** Why the replica is not serving the newest certificate. */
  problem: z.string().optional(),
});

export type CertificateSummary = z.infer<typeof summary>;
export type ReplicaReport = z.infer<typeof report>;

export interface Replica extends ReplicaReport {
  name: string;
}

export function summaryOf(certificate: X509Certificate): CertificateSummary {
  return { fingerprint: fingerprintOf(certificate), expires: new Date(expiryOf(certificate)).toISOString() };
}

export function replicaLease(namespace: string, name: string, said: ReplicaReport, now: number): KubeObject {
  return {
    ...leaseKind,
    metadata: {
      namespace,
      name,
      labels: { [replicaLabel]: "true" },
      annotations: { [reportAnnotation]: JSON.stringify(said) },
    },
    spec: {
      holderIdentity: name,
      leaseDurationSeconds: replicaLeaseMs / 1000,
      renewTime: new Date(now).toISOString().replace("Z", "000Z"),
    },
  };
}

export function isLapsed(lease: KubeObject, now: number): boolean {
  return !(Date.parse(String(dig(lease, "spec", "renewTime"))) + replicaLeaseMs > now);
}

/** The replicas that are still renewing their Leases, by name. */
export function liveReplicas(leases: readonly KubeObject[], now: number): Replica[] {
  return leases
    .filter((lease) => !isLapsed(lease, now))
    .map(({ metadata }) => ({ name: metadata.name, ...readReport(metadata.annotations?.[reportAnnotation]) }))
    .sort((a, b) => a.name.localeCompare(b.name));
}

function readReport(text = ""): ReplicaReport {
  try {
    return report.parse(JSON.parse(text));
  } catch {
    return { needs: [], problem: "its Lease holds no readable report" };
  }
}
