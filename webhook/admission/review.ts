import type { KubeObject } from "#shared/kube/object.ts";

export interface UserInfo {
  username: string;
  uid?: string;
  groups?: string[];
  extra?: Record<string, string[]>;
}

/** The part of an AdmissionReview v1 request that we read. */
export interface AdmissionRequest {
  uid: string;
  kind: { group: string; version: string; kind: string };
  operation: "CREATE" | "UPDATE" | "DELETE" | "CONNECT";
  /** Absent when the name is generated, and when a whole collection is deleted. */
  name?: string;
  namespace?: string;
  userInfo: UserInfo;
  /** Null on DELETE. */
  object?: KubeObject | null;
  /** Null on CREATE. */
  oldObject?: KubeObject | null;
  dryRun?: boolean;
}

export interface AdmissionResponse {
  uid: string;
  allowed: boolean;
  status?: { code: number; reason?: string; message: string };
  warnings?: string[];
  patch?: string;
  patchType?: "JSONPatch";
}

export type Answer = Omit<AdmissionResponse, "uid">;

export type Handler = (request: AdmissionRequest, signal: AbortSignal) => Promise<Answer>;

export function allowed(warnings: string[] = []): Answer {
  return { allowed: true, warnings };
}

export function denied(message: string, warnings: string[] = []): Answer {
  return { allowed: false, status: { code: 403, reason: "Forbidden", message }, warnings };
}

export function patched(operations: readonly unknown[]): Answer {
  if (operations.length === 0) return { allowed: true };
  return { allowed: true, patchType: "JSONPatch", patch: Buffer.from(JSON.stringify(operations)).toString("base64") };
}
