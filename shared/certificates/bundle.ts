import type { X509Certificate } from "node:crypto";
import { dig } from "../json.ts";
import type { KindRef, KubeObject } from "../kube/object.ts";
import { fingerprintOf, pemOf, readableCertificates } from "./x509.ts";

export const configurationName = "holdfast";
const apiVersion = "admissionregistration.k8s.io/v1";
export const validatingConfigurationKind: KindRef = { apiVersion, kind: "ValidatingWebhookConfiguration" };
export const configurationKinds: readonly KindRef[] = [
  validatingConfigurationKind,
  { apiVersion, kind: "MutatingWebhookConfiguration" },
];

interface Webhook {
  clientConfig: { caBundle?: string; url?: string; service?: { namespace: string; name: string } };
}

function webhooksOf(configuration: KubeObject): Webhook[] {
  return (dig(configuration, "webhooks") ?? []) as Webhook[];
}

/** The CAs in each webhook's `caBundle`. */
export function bundlesOf(configuration: KubeObject): X509Certificate[][] {
  return webhooksOf(configuration).map(({ clientConfig }) =>
    readableCertificates(Buffer.from(clientConfig.caBundle ?? "", "base64").toString()),
  );
}

/** The CAs that every one of the bundles holds. */
export function inEvery(bundles: readonly X509Certificate[][]): X509Certificate[] {
  return distinct(bundles.flat()).filter((ca) =>
    bundles.every((bundle) => bundle.some((other) => other.raw.equals(ca.raw))),
  );
}

/** Without repeats, and in an order on which all replicas agree. */
export function distinct(certificates: readonly X509Certificate[]): X509Certificate[] {
  const byFingerprint = new Map(certificates.map((certificate) => [fingerprintOf(certificate), certificate]));
  return [...byFingerprint].sort(([a], [b]) => a.localeCompare(b)).map(([, certificate]) => certificate);
}

/** The names under which the API server verifies these webhooks. */
export function hostsOf(configuration: KubeObject): string[] {
  return webhooksOf(configuration).map(({ clientConfig: { service, url = "" } }) =>
    service ? `${service.name}.${service.namespace}.svc` : new URL(url).hostname.replace(/^\[|\]$/g, ""),
  );
}

export function isInjectedByCertManager({ metadata }: KubeObject): boolean {
  return Object.keys(metadata.annotations ?? {}).some((name) => name.startsWith("cert-manager.io/inject-"));
}

/** The configuration with `authorities` as the `caBundle` of every webhook. */
export function withBundle(configuration: KubeObject, authorities: readonly X509Certificate[]): KubeObject {
  const caBundle = Buffer.from(pemOf(distinct(authorities))).toString("base64");
  const webhooks = webhooksOf(configuration).map((webhook) => ({
    ...webhook,
    clientConfig: { ...webhook.clientConfig, caBundle },
  }));
  return webhooks.length > 0 ? { ...configuration, webhooks } : configuration;
}
