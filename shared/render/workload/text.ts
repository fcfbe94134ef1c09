import { hashOf } from "../../json.ts";

const maxLabel = 63;
const hashLength = 8;

/** The nearest name that a Service may have. A name that is too long keeps its start, and stays distinct by a hash. */
export function serviceName(text: string): string {
  const dashed = text
    .toLowerCase()
    .split(/[^a-z0-9-]+/)
    .join("-");
  const trimmed = dashed.slice(Math.max(dashed.search(/[^-]/), 0), dashed.search(/(?<!-)-*$/));
  const name = /^[a-z]/.test(trimmed) ? trimmed : `svc-${trimmed || shortHash(text)}`;
  return name.length > maxLabel ? withHash(name, text) : name;
}

/** `name`, cut so that it ends in a hash of `identity` within `limit` characters. */
export function withHash(name: string, identity: unknown, limit: number = maxLabel): string {
  return `${name.slice(0, limit - hashLength - 1).replace(/-+$/, "")}-${shortHash(identity)}`;
}

function shortHash(value: unknown): string {
  return hashOf(value).slice(0, hashLength);
}

/**
 * Spells a command, argument or variable so that the container gets exactly `text`. The kubelet reads `$(NAME)` as a
 * reference and `$$` as one dollar sign, and leaves any other dollar sign alone.
 */
export function literal(text: string): string {
  return text.replace(/\$(?=[$(])/g, () => "$$");
}
