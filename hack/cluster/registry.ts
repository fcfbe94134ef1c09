import { join } from "node:path";
import { useTools } from "../tools/index.ts";
import { Daemon } from "./daemon.ts";
import { reserveAddress } from "./ports.ts";

/** A real OCI registry on loopback: open to all, plain HTTP, and in memory. */
export async function startRegistryDaemon(logs: string): Promise<{ host: string; daemon: Daemon }> {
  await useTools("crane");
  const host = await reserveAddress();
  const daemon = new Daemon({
    command: ["crane", "registry", "serve", "--address", host],
    log: join(logs, "registry.log"),
    ready: async () => (await fetch(`http://${host}/v2/`)).ok,
  });
  await daemon.start();
  return { host, daemon };
}
