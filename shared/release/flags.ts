import type { Command } from "commander";
import { switchOption } from "../service/flags.ts";

/** KuboCD's switches, under its names. */
export interface ReleaseFlags {
  allowDNSLookups?: boolean;
  allowRedirectVerifyDrop?: boolean;
}

export function withReleaseFlags(program: Command): Command {
  return program
    .addOption(switchOption("--allowDNSLookups", "let the templates of packages call resolveDNS", false))
    .addOption(
      switchOption("--allowRedirectVerifyDrop", "let a packageRedirect with no verify drop a Release's", false),
    );
}
