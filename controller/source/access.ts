import { Failure } from "#shared/failure.ts";
import { dig, isRecord } from "#shared/json.ts";
import { type Secret, secretValues } from "#shared/kube/kinds.ts";
import { nameOf, refOf } from "#shared/kube/object.ts";

export interface Login {
  username: string;
  password: string;
  /** An OAuth refresh token, as Docker keeps for some registries in place of a password. */
  identityToken?: string;
}

/** What it takes to reach a registry or a chart repository. */
export interface Access {
  login?: Login;
  /** Trusted besides the public CAs. */
  ca?: string;
  cert?: string;
  key?: string;
  proxy?: { address: string; login?: Login };
}

function unusable(secret: Secret, why: string): Failure {
  return new Failure("InvalidSecret", `${nameOf(refOf(secret))} ${why}`);
}

export function basicAuthorization({ username, password }: Login): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
}

/** `host[:port]` for any of Docker's spellings of a registry, such as `https://index.docker.io/v1/`. */
function registryOf(key: string): string {
  const host = (key.replace(/^https?:\/\//i, "").split("/")[0] ?? "").toLowerCase().replace(/:443$/, "");
  return /^(index|registry-1|registry\.hub)\.docker\.(io|com)$/.test(host) ? "docker.io" : host;
}

/** The logins in the `auths` of a Docker configuration, by registry. */
export function loginsOf(auths: unknown): Map<string, Login> {
  const logins = new Map<string, Login>();
  for (const [key, entry] of Object.entries(isRecord(auths) ? auths : {})) {
    const text = (field: string) => [dig(entry, field)].find((value) => typeof value === "string") || undefined;
    const [, user, secret] = /^([^:]*):(.*?)[\r\n]*$/s.exec(Buffer.from(text("auth") ?? "", "base64").toString()) ?? [];
    const login = { username: user ?? text("username") ?? "", password: secret ?? text("password") ?? "" };
    logins.set(registryOf(key), { ...login, identityToken: text("identitytoken") });
  }
  return logins;
}

/** The logins of a `kubernetes.io/dockerconfigjson` or `kubernetes.io/dockercfg` Secret, by registry. */
export function dockerLogins(secret: Secret): Map<string, Login> {
  const { ".dockerconfigjson": current, ".dockercfg": legacy } = secretValues(secret);
  const text = current ?? legacy;
  if (text === undefined) {
    throw unusable(secret, "has no .dockerconfigjson: make it with kubectl create secret docker-registry");
  }
  try {
    const config: unknown = JSON.parse(text.trim());
    return loginsOf(current === undefined ? config : dig(config, "auths"));
  } catch {
    // The parser's own message would quote the text.
    throw unusable(secret, "does not hold valid JSON: make it with kubectl create secret docker-registry");
  }
}

/** The login in a Secret: its `username` and `password`, or else its Docker login for `registry`. */
export function loginFrom(secret: Secret, registry?: string): Login | undefined {
  const { username, password, ...rest } = secretValues(secret);
  if (username !== undefined && password !== undefined) {
    // `echo secret | base64` leaves a line end that was never part of the password.
    return { username: username.trim(), password: password.replace(/[\r\n]+$/, "") };
  }
  if (username !== undefined || password !== undefined) throw unusable(secret, "needs both username and password");
  if (registry === undefined || !(".dockerconfigjson" in rest || ".dockercfg" in rest)) return undefined;
  const logins = dockerLogins(secret);
  const login = logins.get(registry);
  if (!login) throw unusable(secret, `has no login for ${registry}: add one under exactly that host and port`);
  return login;
}

/** The `ca.crt`, `tls.crt` and `tls.key` of a Secret, as far as it has them. */
export function tlsFrom(secret: Secret): Pick<Access, "ca" | "cert" | "key"> {
  const values = secretValues(secret);
  const pem = (key: string) => {
    const text = values[key]?.trim() || undefined;
    if (text !== undefined && !text.includes("-----BEGIN ")) throw unusable(secret, `has a ${key} that is not PEM`);
    return text;
  };
  const tls = { ca: pem("ca.crt"), cert: pem("tls.crt"), key: pem("tls.key") };
  if (!tls.cert !== !tls.key) throw unusable(secret, "needs both tls.crt and tls.key, or neither");
  return tls;
}

/** All that one Secret gives: a login, certificates, or both. */
export function accessFrom(secret: Secret, registry?: string): Access {
  const access = { login: loginFrom(secret, registry), ...tlsFrom(secret) };
  if (access.login || access.ca || access.cert) return access;
  throw unusable(secret, "has no login and no certificate: give it username and password, .dockerconfigjson or ca.crt");
}

export function proxyFrom(secret: Secret): Access["proxy"] {
  const address = secretValues(secret).address?.trim() ?? "";
  if (!/^https?:\/\//.test(address) || !URL.canParse(address)) {
    throw unusable(secret, "needs an address such as http://proxy.example.com:3128");
  }
  return { address, login: loginFrom(secret) };
}
