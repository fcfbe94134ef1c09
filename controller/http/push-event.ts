import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import type { GitSource } from "#shared/api/app-git.ts";
import { Failure } from "#shared/failure.ts";
import { dig } from "#shared/json.ts";
import { parseGit } from "#shared/policy/address.ts";

export const forges = ["github", "gitlab"] as const;
export type Forge = (typeof forges)[number];

export interface Delivery {
  forge: Forge;
  headers: IncomingHttpHeaders;
  /** As received, since that is what is signed. */
  body: Buffer;
}

export interface Push {
  /** One for each spelling of the repository's address; see `repositoryKey`. */
  repositories: string[];
  /** In full, such as `refs/heads/main`. */
  ref: string;
}

interface Dialect {
  eventHeader: string;
  pushEvents: string[];
  /** Where the payload has the repository's addresses. */
  addresses: string[];
  isAuthentic(delivery: Delivery, secret: string): boolean;
}

const dialects: Record<Forge, Dialect> = {
  github: {
    eventHeader: "x-github-event",
    pushEvents: ["push"],
    addresses: ["repository.clone_url", "repository.ssh_url", "repository.html_url"],
    isAuthentic: ({ headers, body }, secret) =>
      isEqual(headers["x-hub-signature-256"], `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`),
  },
  gitlab: {
    eventHeader: "x-gitlab-event",
    pushEvents: ["Push Hook", "Tag Push Hook"],
    addresses: ["project.git_http_url", "project.git_ssh_url", "repository.git_http_url", "repository.git_ssh_url"],
    isAuthentic: ({ headers }, secret) => isEqual(headers["x-gitlab-token"], secret),
  },
};

/** The push that a delivery tells of; `undefined` for any other event, such as a ping. */
export function readPush(delivery: Delivery): Push | undefined {
  const { eventHeader, pushEvents, addresses } = dialects[delivery.forge];
  const event = delivery.headers[eventHeader];
  if (typeof event !== "string") throw malformed(`the header ${eventHeader} is missing`);
  const payload = payloadOf(delivery);
  // GitLab's instance-wide hook sends every kind of event under one header.
  const isSystemPush = event === "System Hook" && ["push", "tag_push"].includes(String(dig(payload, "event_name")));
  if (!pushEvents.includes(event) && !isSystemPush) return undefined;

  const ref = dig(payload, "ref");
  const repositories = addresses.flatMap((field) => repositoryKey(dig(payload, ...field.split("."))) ?? []);
  if (typeof ref !== "string" || repositories.length === 0) throw malformed("the push names no ref or no repository");
  return { repositories: [...new Set(repositories)], ref };
}

/** Whether the delivery comes from somebody who knows the secret. */
export function isAuthentic(delivery: Delivery, secret: string): boolean {
  return secret !== "" && dialects[delivery.forge].isAuthentic(delivery, secret);
}

/** The hosts that serve SSH on port 443, for those behind a firewall. */
const aliases = new Map([
  ["ssh.github.com", "github.com"],
  ["altssh.gitlab.com", "gitlab.com"],
]);

/** Equal for the HTTPS and SSH spellings of one repository. Both forges ignore case in names. */
export function repositoryKey(address: unknown): string | undefined {
  try {
    const { host, path } = parseGit(String(address));
    return `${aliases.get(host) ?? host}/${path.toLowerCase()}`;
  } catch {
    return undefined;
  }
}

export function followsRef({ branch, ref }: Pick<GitSource, "branch" | "ref">, pushed: string): boolean {
  const prefixes = ref === undefined ? ["", "refs/heads/"] : ["", "refs/heads/", "refs/tags/"];
  return prefixes.some((prefix) => prefix + (ref ?? branch) === pushed);
}

function payloadOf({ body }: Delivery): unknown {
  const text = new TextDecoder().decode(body);
  try {
    // GitHub's default content type wraps the JSON in a form.
    return JSON.parse(text.startsWith("payload=") ? (new URLSearchParams(text).get("payload") ?? "") : text);
  } catch {
    throw malformed("the body is not JSON");
  }
}

function malformed(message: string): Failure {
  return new Failure("BadRequest", message);
}

/** In constant time. Comparing hashes hides the length too. */
function isEqual(given: unknown, expected: string): boolean {
  const hash = (text: string, encoding: BufferEncoding) => createHash("sha256").update(text, encoding).digest();
  // Node reads a header's bytes as Latin-1.
  return typeof given === "string" && timingSafeEqual(hash(given, "latin1"), hash(expected, "utf8"));
}
