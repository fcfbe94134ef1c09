import type { ImageSource } from "../api/app-image.ts";
import { dig, isRecord } from "../json.ts";
import { type Secret, secretValues } from "../kube/kinds.ts";

/** Where an Image App pulls from, for `parseImage`. */
export interface ImageRepository {
  /** With the registry's host, and with no tag. */
  name: string;
  /** The registry's Secret spells it with `http://`. */
  insecure: boolean;
}

/** `secret` is the one that `registryRef` names. `undefined` unless it is a Docker configuration with exactly one host. */
export function repositoryOf(image: ImageSource, secret: Secret | undefined): ImageRepository | undefined {
  if (!image.registryRef) return { name: image.repository, insecure: false };
  const [registry, ...others] = registriesIn(secret);
  if (registry === undefined || others.length > 0) return undefined;
  const [, scheme, host] = /^(?:(https?):\/\/)?([^/]*)/.exec(registry) ?? [];
  return { name: `${host}/${image.repository}`, insecure: scheme === "http" };
}

function registriesIn(secret: Secret | undefined): string[] {
  try {
    const auths = dig(JSON.parse((secret && secretValues(secret)[".dockerconfigjson"]?.trim()) ?? ""), "auths");
    return isRecord(auths) ? Object.keys(auths) : [];
  } catch {
    return [];
  }
}
