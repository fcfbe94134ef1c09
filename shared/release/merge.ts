import { isRecord, type JsonObject } from "../json.ts";

/** Maps combine key by key. Anything else, `null` included, replaces what came before. No layer is changed. */
export function merge(...layers: readonly (JsonObject | undefined)[]): JsonObject {
  // A Map, because a user's key may be `__proto__`.
  const merged = new Map<string, unknown>();
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    const earlier = merged.get(key);
    if (value !== undefined) merged.set(key, isRecord(earlier) && isRecord(value) ? merge(earlier, value) : value);
  }
  return Object.fromEntries(merged);
}

/** Drops every `null` and every map that is, or thereby becomes, empty. Empty lists and strings stay. */
export function withoutBlanks(map: JsonObject): JsonObject {
  const entries = Object.entries(map).map(([key, value]) => [key, cleaned(value)] as const);
  return Object.fromEntries(entries.filter(([, value]) => !isBlank(value)));
}

function cleaned(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(cleaned).filter((item) => !isBlank(item));
  return isRecord(value) ? withoutBlanks(value) : value;
}

function isBlank(value: unknown): boolean {
  return value === null || value === undefined || (isRecord(value) && Object.keys(value).length === 0);
}
