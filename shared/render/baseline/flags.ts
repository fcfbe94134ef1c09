import { type Command, InvalidArgumentError } from "commander";
import { objectName } from "../../api/fields.ts";

export interface BaselineFlags {
  clusterDomain: string;
}

const defaultClusterDomain = "cluster.local";

export function withBaselineFlags(program: Command): Command {
  const help = "the cluster's DNS domain, for the aliases in a Baseline's preview";
  return program.option("--cluster-domain <name>", help, domainFlag, defaultClusterDomain);
}

function domainFlag(text: string): string {
  if (!objectName.safeParse(text).success) throw new InvalidArgumentError(`Write it like ${defaultClusterDomain}.`);
  return text;
}
