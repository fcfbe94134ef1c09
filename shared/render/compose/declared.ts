import { isRecord, type JsonObject } from "../../json.ts";
import { merge } from "../../release/merge.ts";
import type { Definition } from "./definition.ts";

/** A service with its variables expanded and its bases merged in. */
export interface Declared {
  definition: Definition;
  /** The keys that `definition` has no place for. */
  dropped: string[];
  /** Each as `key: what happened`. */
  warnings: string[];
  /** The paths that `!reset` and `!override` keep from being merged with a base. */
  replaced: string[][];
}

/** These add to the base's. Every other list replaces it. */
const additiveLists = ["profiles", "env_file", "ports", "expose", "volumes", "tmpfs", "configs", "secrets"] as const;

/** A service laid over its base: the one that it extends, or its namesake in the file that it overrides. */
export function layOver(base: Declared, own: Declared): Declared {
  const [under, over] = [own.replaced.reduce(without, base.definition) as Definition, own.definition];
  const lists = additiveLists.map((key) => [key, under[key] && over[key] && [...under[key], ...over[key]]] as const);
  const isKept = (key: string) => !own.replaced.some((path) => path.every((part, at) => part === key.split(".")[at]));
  return {
    definition: merge(under, over, Object.fromEntries(lists)),
    dropped: [...new Set([...base.dropped.filter(isKept), ...own.dropped])],
    warnings: [...new Set([...base.warnings, ...own.warnings])],
    replaced: own.replaced,
  };
}

function without(map: JsonObject, [key, ...rest]: readonly string[]): JsonObject {
  if (key === undefined) return {};
  const { [key]: value, ...others } = map;
  return rest.length > 0 && isRecord(value) ? { ...others, [key]: without(value, rest) } : others;
}
