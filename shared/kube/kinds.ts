import type { KindRef, KubeObject } from "./object.ts";

export const namespaceKind: KindRef = { apiVersion: "v1", kind: "Namespace" };
export const secretKind: KindRef = { apiVersion: "v1", kind: "Secret" };
export const podKind: KindRef = { apiVersion: "v1", kind: "Pod" };
export const leaseKind: KindRef = { apiVersion: "coordination.k8s.io/v1", kind: "Lease" };
export const crdKind: KindRef = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" };

export interface Secret extends KubeObject {
  type?: string;
  /** Base64. */
  data?: Record<string, string>;
}

/** A Secret's values as text. */
export function secretValues({ data = {} }: Secret): Record<string, string> {
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, Buffer.from(value, "base64").toString()]));
}

export function serviceAccountUser(namespace: string, name: string): string {
  return `system:serviceaccount:${namespace}:${name}`;
}
