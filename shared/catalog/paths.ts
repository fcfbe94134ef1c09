import { isRecord, type JsonObject } from "../json.ts";
import { merge } from "../release/merge.ts";

/** A value that is not a map with keys, and the keys that lead to it. */
export type Leaf = readonly [path: string[], value: unknown];

export function leavesOf(map: unknown): Leaf[] {
  return Object.entries(isRecord(map) ? map : {}).flatMap(([key, value]): Leaf[] => {
    const below = leavesOf(value);
    return below.length > 0 ? below.map(([path, leaf]) => [[key, ...path], leaf]) : [[[key], value]];
  });
}

export function nested(leaves: readonly Leaf[]): JsonObject {
  const branches = leaves.map(([path, value]) => path.reduceRight((inner, key) => ({ [key]: inner }), value));
  return merge(...(branches as JsonObject[]));
}
