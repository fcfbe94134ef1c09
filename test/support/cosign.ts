import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { run } from "../../hack/run.ts";
import { useTools } from "../../hack/tools/index.ts";

/** A key pair of real cosign's, kept in `dir`. Signing reaches nothing but the registry. */
export async function cosignKey(dir: string) {
  await useTools("cosign");
  const cosign = (...args: string[]) => run("cosign", args, { cwd: dir, env: { COSIGN_PASSWORD: "", HOME: dir } });
  await cosign("generate-key-pair");
  const offline = [
    "--key=cosign.key",
    "--use-signing-config=false",
    "--tlog-upload=false",
    "--allow-http-registry",
    "--yes",
  ];
  return {
    publicKey: await readFile(join(dir, "cosign.pub"), "utf8"),
    sign: (reference: string, ...flags: string[]) => cosign("sign", ...offline, ...flags, reference),
    attest: (reference: string, ...flags: string[]) => cosign("attest", ...offline, ...flags, reference),
  };
}
