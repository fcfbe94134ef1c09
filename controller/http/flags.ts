import type { Command } from "commander";
import { type Address, addressOption, hostsFlag } from "#shared/service/flags.ts";

export interface HttpFlags {
  pushAddress: Address;
  apiAddress: Address;
  apiTlsSan?: string[];
}

export function withHttpFlags(command: Command): Command {
  return command
    .addOption(addressOption("--push-address", "where pushes from GitHub and GitLab are received", ":8082"))
    .addOption(addressOption("--api-address", "where the API is served, over TLS", ":8443"))
    .option("--api-tls-san <name>", "another host name or IP address for the API's certificate; repeatable", hostsFlag);
}
