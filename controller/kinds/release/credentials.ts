import { Failure } from "#shared/failure.ts";
import type { KubeClient } from "#shared/kube/client.ts";
import { type Secret, secretKind } from "#shared/kube/kinds.ts";
import { type KubeObject, nameOf } from "#shared/kube/object.ts";
import type { PackageLocation } from "#shared/release/redirect.ts";
import { type Access, dockerLogins, type Login, loginFrom, proxyFrom, tlsFrom } from "../../source/access.ts";
import { publicKeysIn } from "../../source/oci/cosign.ts";

export interface Credentials {
  access: Access;
  /** One of them must have signed the package. Absent when no signature is asked for. */
  keys?: string[];
}

type Reader = Pick<KubeClient, "get">;

interface ServiceAccount extends KubeObject {
  imagePullSecrets?: { name: string }[];
}

/** Reads the Secrets that a package's settings name, in the Release's namespace and as the client's user. */
export async function credentialsFor(
  { source, pull }: PackageLocation,
  namespace: string,
  client: Reader,
): Promise<Credentials> {
  const read = async <T>(field: string, reference: { name: string } | undefined, use: (secret: Secret) => T) => {
    if (!reference) return undefined;
    const ref = { ...secretKind, namespace, name: reference.name };
    const secret = await client.get<Secret>(ref);
    if (!secret) throw new Failure("SecretNotFound", `${nameOf(ref)} does not exist: create it, or mend ${field}`);
    const found = use(secret);
    if (!found) throw new Failure("InvalidSecret", `${nameOf(ref)} holds nothing that ${field} can use`);
    return found;
  };
  const [login, tls, proxy, keys] = await Promise.all([
    read("secretRef", pull.secretRef, (secret) => loginFrom(secret, source.registry)),
    read("certSecretRef", pull.certSecretRef, (secret) => [tlsFrom(secret)].find(({ ca, cert }) => ca || cert)),
    read("proxySecretRef", pull.proxySecretRef, proxyFrom),
    read("verify.secretRef", pull.verify?.secretRef, publicKeysIn),
  ]);
  const account = login ? undefined : pull.serviceAccountName;
  const accounts = account ? await loginOfAccount(account, namespace, source.registry, client) : undefined;
  return { access: { login: login ?? accounts, ...tls, proxy }, keys };
}

/** As for a pod, a pull Secret that is missing or is for another registry is passed over. */
async function loginOfAccount(
  name: string,
  namespace: string,
  registry: string,
  client: Reader,
): Promise<Login | undefined> {
  const ref = { apiVersion: "v1", kind: "ServiceAccount", namespace, name };
  const account = await client.get<ServiceAccount>(ref);
  if (!account)
    throw new Failure("AccountNotFound", `${nameOf(ref)} does not exist: create it, or mend serviceAccountName`);
  for (const { name } of account.imagePullSecrets ?? []) {
    const secret = await client.get<Secret>({ ...secretKind, namespace, name });
    const login = secret && dockerLogins(secret).get(registry);
    if (login) return login;
  }
  return undefined;
}
