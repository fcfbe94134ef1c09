import { generateKeyPairSync } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { run } from "../../../hack/run.ts";
import { cosignKey } from "../../../test/support/cosign.ts";
import { type Registry, startRegistry } from "../../../test/support/registry.ts";
import { verifySignature } from "./cosign.ts";

const stranger = generateKeyPairSync("ec", { namedCurve: "P-256" })
  .publicKey.export({ type: "spki", format: "pem" })
  .toString();
let dir: string;
let registry: Registry;
let key: Awaited<ReturnType<typeof cosignKey>>;

beforeAll(async () => {
  dir = await mkdtemp(join(tmpdir(), "holdfast-cosign-"));
  [registry, key] = await Promise.all([startRegistry(), cosignKey(dir)]);
});
afterAll(() => Promise.all([registry.stop(), rm(dir, { recursive: true })]));

const verify = (path: string, digest: string, ...keys: string[]) =>
  registry.push(path, (repository) => verifySignature(repository, digest, keys));

it.concurrent.for([
  { format: "bundle", flag: "--new-bundle-format=true", suffix: "" },
  { format: "tag", flag: "--new-bundle-format=false", suffix: ".sig" },
])("takes a signature in a $format only for its own digest and key", async ({ format, flag, suffix }) => {
  const repository = `${registry.host}/${format}`;
  const signed = await registry.pushLayer(format, "signed", "text/plain", "one");
  const other = await registry.pushLayer(format, "other", "text/plain", "another");
  await key.sign(`${repository}@${signed}`, flag);

  await expect(verify(format, signed, stranger, key.publicKey)).resolves.toBeUndefined();
  await expect(verify(format, signed, stranger)).rejects.toThrow("is not signed by any key");
  await expect(verify(format, other, key.publicKey)).rejects.toThrow("has no signature");
  const tagOf = (digest: string) => digest.replace(":", "-") + suffix;
  await run("crane", ["tag", `${repository}:${tagOf(signed)}`, tagOf(other)]);
  await expect(verify(format, other, key.publicKey)).rejects.toThrow("is not signed by any key");
});

it.concurrent("does not take an attestation for a signature", async () => {
  const digest = await registry.pushLayer("scanned", "1", "text/plain", "one");
  await writeFile(join(dir, "scan.json"), '{"passed":false}');
  await key.attest(`${registry.host}/scanned@${digest}`, "--predicate=scan.json", "--type=https://example.com/scan");
  expect(await registry.push("scanned", (repository) => repository.referrers(digest))).toHaveLength(1);
  await expect(verify("scanned", digest, key.publicKey)).rejects.toThrow("has no signature");
});
