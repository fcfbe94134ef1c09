import type { App } from "#shared/api/app.ts";
import { parseDuration } from "#shared/duration.ts";
import type { KindPolicy } from "../../pipeline/kind.ts";

export function appPolicy({ spec: { syncPolicy, deletionPolicy, ignoreDifferences } }: App): KindPolicy {
  return {
    automated: syncPolicy?.automated ?? false,
    prune: syncPolicy?.prune ?? false,
    selfHeal: syncPolicy?.selfHeal ?? false,
    requiresApproval: syncPolicy?.requiresApproval,
    allowMassPrune: syncPolicy?.allowMassPrune,
    timeoutMs: parseDuration(syncPolicy?.timeout ?? "10m"),
    deletion: deletionPolicy ?? (syncPolicy?.prune ? "Delete" : "Orphan"),
    adopt: true,
    ignoreDifferences,
  };
}
