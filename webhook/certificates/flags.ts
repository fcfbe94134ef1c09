import { statSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import { durationOption, hostsFlag } from "#shared/service/flags.ts";

/** Durations are in milliseconds. */
export interface CertificateFlags {
  tlsSan?: string[];
  tlsDir?: string;
  certificateLifetime: number;
  caLifetime: number;
  caPropagationDelay: number;
}

export function withCertificateFlags(command: Command): Command {
  const directory = "serve your own tls.crt and tls.key from this folder, and publish its ca.crt";
  return command
    .option("--tls-san <name>", "another host name or IP address for the certificate; repeatable", hostsFlag)
    .addOption(new Option("--tls-dir <folder>", directory).argParser(folderFlag))
    .addOption(lifetimeOption("--certificate-lifetime", "a serving certificate", "2160h"))
    .addOption(lifetimeOption("--ca-lifetime", "a CA", "43800h"))
    .addOption(durationOption("--ca-propagation-delay", "how long a caBundle takes to reach every API server", "5s"));
}

function lifetimeOption(flag: string, what: string, fallback: string): Option {
  const option = durationOption(flag, `how long ${what} lasts; it is renewed after two thirds of that`, fallback);
  const parse = option.parseArg;
  return option.conflicts("tlsDir").argParser((text: string) => {
    const ms = Number(parse?.(text, 0));
    // The last third must leave a busy replica time to make keys and hand over.
    if (ms < 60_000 || ms > 876_000 * 3_600_000) throw new InvalidArgumentError("Give from 1m to 876000h.");
    return ms;
  });
}

function folderFlag(path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new InvalidArgumentError("There is no such folder.");
  return path;
}
