import { readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { rootCertificates } from "node:tls";
import { issueAuthority, issueServing } from "#shared/certificates/issue.ts";
import { pemPairOf } from "#shared/certificates/x509.ts";

/** One CA and one serving certificate, for the API server and whatever else a test serves over TLS. */
export interface Pki {
  ca: string;
  cert: string;
  key: string;
  caFile: string;
  certFile: string;
  keyFile: string;
}

export async function makePki(dir: string, extraNames: readonly string[] = []): Promise<Pki> {
  const term = { now: Date.now(), lifetimeMs: 365 * 86_400_000 };
  const authority = await issueAuthority(term);
  const serving = await issueServing(authority, ["127.0.0.1", "localhost", ...extraNames], term);
  const pki = {
    ca: pemPairOf(authority).cert,
    ...pemPairOf(serving),
    caFile: join(dir, "ca.crt"),
    certFile: join(dir, "tls.crt"),
    keyFile: join(dir, "tls.key"),
  };
  await writeFile(pki.caFile, pki.ca);
  await writeFile(pki.certFile, pki.cert);
  await writeFile(pki.keyFile, pki.key, { mode: 0o600 });
  return pki;
}

/** The environment in which Node and git trust our CA, and with `alsoCallers` whatever they would trust without us. */
export async function trusting(pki: Pki, alsoCallers: boolean): Promise<Record<string, string>> {
  const env = { NODE_EXTRA_CA_CERTS: pki.caFile, GIT_SSL_CAINFO: pki.caFile };
  if (!alsoCallers) return env;
  for (const variable of ["NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO"] as const) {
    const callers = process.env[variable];
    // git's bundle replaces the system's, where Node's adds to it.
    const fallback = variable === "GIT_SSL_CAINFO" ? rootCertificates.join("\n") : "";
    env[variable] = join(dirname(pki.caFile), `${variable.toLowerCase()}.pem`);
    await writeFile(env[variable], `${pki.ca}\n${callers ? await readFile(callers, "utf8") : fallback}\n`);
  }
  return env;
}
