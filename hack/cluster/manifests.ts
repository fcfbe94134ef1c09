import { toYamlStream } from "#shared/yaml/write.ts";

/** YAML text, an object, or several objects. */
export type Manifests = string | object | readonly object[];

export function manifestText(manifests: Manifests): string {
  return typeof manifests === "string" ? manifests : toYamlStream([manifests].flat());
}
