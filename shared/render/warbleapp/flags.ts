import type { Command } from "commander";
import { namespaceFlag } from "../../service/flags.ts";

export interface ModelFlags {
  modelNamespace: string;
}

export interface WarbleAppFlags extends ModelFlags {
  clusterIssuer: string;
}

export const defaultWarbleAppFlags: WarbleAppFlags = {
  modelNamespace: "warble-models",
  clusterIssuer: "letsencrypt-prod",
};

export function withModelFlags(program: Command): Command {
  const { modelNamespace } = defaultWarbleAppFlags;
  return program.option(
    "--model-namespace <name>",
    "where WarbleApps' models are served",
    namespaceFlag,
    modelNamespace,
  );
}

export function withWarbleAppFlags(program: Command): Command {
  return withModelFlags(program).option(
    "--cluster-issuer <name>",
    "the cert-manager ClusterIssuer for WarbleApps with tlsEnabled",
    defaultWarbleAppFlags.clusterIssuer,
  );
}
