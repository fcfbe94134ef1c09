import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Agent, request } from "undici";
import { Daemon } from "../../hack/cluster/daemon.ts";
import { reserveAddress } from "../../hack/cluster/ports.ts";
import { useTools } from "../../hack/tools/index.ts";

export type TestVault = Awaited<ReturnType<typeof startVault>>;

/** A real Vault in development mode, over TLS, with a KV version 2 engine at `secret`. */
export async function startVault() {
  await useTools("vault");
  const dir = await mkdtemp(join(tmpdir(), "holdfast-vault-"));
  const [listen, token] = [await reserveAddress(), "root-token"];
  const address = `https://${listen}`;
  const readCa = () => readFile(join(dir, "vault-ca.pem"), "utf8");

  async function write(path: string, body: object) {
    const dispatcher = new Agent({ connect: { ca: await readCa() } });
    const options = { method: "POST", headers: { "x-vault-token": token }, body: JSON.stringify(body), dispatcher };
    const response = await request(`${address}/v1/${path}`, options);
    const text = await response.body.text();
    await dispatcher.close();
    if (response.statusCode >= 300) throw new Error(`Vault answered ${response.statusCode} for ${path}: ${text}`);
  }

  const flags = [`-dev-tls-cert-dir=${dir}`, `-dev-listen-address=${listen}`, `-dev-root-token-id=${token}`];
  const daemon = new Daemon({
    command: ["vault", "server", "-dev-tls", "-dev-no-store-token", ...flags],
    log: join(dir, "vault.log"),
    env: { HOME: dir },
    ready: () => write("secret/data/ready", { data: { ready: "yes" } }),
  });
  await daemon.start();

  async function stop() {
    await daemon.kill();
    await rm(dir, { recursive: true, force: true });
  }
  return { address, token, ca: await readCa(), write, stop };
}
