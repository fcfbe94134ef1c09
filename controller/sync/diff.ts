import type { FieldChange } from "#shared/api/deployable.ts";
import { hashOf, isRecord, type JsonObject, sameJson } from "#shared/json.ts";
import { fieldManager } from "#shared/kube/client.ts";
import { groupKindOf, type KubeObject, type ManagedFieldsEntry } from "#shared/kube/object.ts";
import { clip } from "#shared/text.ts";

type Path = (string | number)[];

const bookkeeping = [
  "deployment.kubernetes.io/revision",
  "deprecated.daemonset.template.generation",
  "kubectl.kubernetes.io/last-applied-configuration",
];
const mostValueLength = 2000;

/** The part of an object that a sync is about. */
function contentOf(object: KubeObject): JsonObject {
  const { apiVersion: _apiVersion, kind: _kind, status: _status, metadata, ...content } = object;
  const annotations = Object.entries(metadata.annotations ?? {}).filter(([name]) => !bookkeeping.includes(name));
  const { labels = {}, ownerReferences } = metadata;
  return { metadata: { labels, annotations: Object.fromEntries(annotations), ownerReferences }, ...content };
}

export function fingerprintOf(object: KubeObject): string {
  return hashOf(contentOf(object)).slice(0, 20);
}

/** How a live object differs from what a dry run says it would become. A Secret's values are masked. */
export function fieldChanges(live: KubeObject, next: KubeObject): FieldChange[] {
  const secret = groupKindOf(live) === "Secret";
  return [...differences(contentOf(live), contentOf(next), [])].map(([path, from, to]) => {
    const masked = secret && path[0] !== "type" && path[1] !== "labels";
    const [before, after] = masked
      ? [from, to].map((value) => (value === undefined ? value : "(hidden)"))
      : shown(from, to);
    return { path: pathText(path), from: before, to: after, manager: managerOf(live, path, from === undefined) };
  });
}

/** Such as `spec.replicas was changed by kubectl-edit`. */
export function describeDrift(changes: readonly FieldChange[]): string {
  const told = changes.slice(0, 3).map(({ path, from, manager }) => {
    return `${path} was ${from === undefined ? "removed" : "changed"}${manager ? ` by ${manager}` : ""}`;
  });
  return told.join(", ") + (changes.length > told.length ? `, and ${changes.length - told.length} more` : "");
}

function* differences(from: unknown, to: unknown, path: Path): Generator<[Path, unknown, unknown]> {
  if (isRecord(from) && isRecord(to)) {
    const [before, after] = [new Map(Object.entries(from)), new Map(Object.entries(to))];
    for (const key of new Set([...before.keys(), ...after.keys()])) {
      yield* differences(before.get(key), after.get(key), [...path, key]);
    }
  } else if (Array.isArray(from) && Array.isArray(to) && from.length === to.length) {
    for (const [index, item] of from.entries()) yield* differences(item, to[index], [...path, index]);
  } else if (from === undefined ? to !== undefined : to === undefined || !sameJson(from, to)) {
    yield [path, from, to];
  }
}

/** Both values as JSON. Of two long texts, only the lines from the first difference on are kept. */
function shown(from: unknown, to: unknown): (string | undefined)[] {
  let values = [from, to];
  if (typeof from === "string" && typeof to === "string" && from.length + to.length > mostValueLength) {
    let same = 0;
    while (same < from.length && from[same] === to[same]) same++;
    const start = from.lastIndexOf("\n", same - 1) + 1;
    if (start > 0) values = [from, to].map((text) => `…\n${text.slice(start)}`);
  }
  const short = (value: unknown) => (typeof value === "string" ? clip(value, mostValueLength) : value);
  return values.map((value) => (value === undefined ? value : clip(JSON.stringify(short(value)), 2 * mostValueLength)));
}

function pathText(path: Path): string {
  const part = (key: string | number) =>
    typeof key === "string" && /^[A-Za-z_][\w-]*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  return path.map(part).join("").replace(/^\./, "");
}

function managerOf(live: KubeObject, path: Path, removed: boolean): string | undefined {
  const others = (live.metadata.managedFields ?? []).filter(
    ({ manager, subresource }) => manager !== fieldManager && subresource !== "status",
  );
  // Nobody owns a field that is gone, so its remover is not on record.
  return removed ? undefined : others.findLast((entry) => owns(entry, live, path))?.manager;
}

export function owns({ fieldsV1 }: ManagedFieldsEntry, live: KubeObject, path: Path): boolean {
  let fields: unknown = fieldsV1;
  let value: unknown = live;
  for (const key of path) {
    if (!isRecord(fields)) return false;
    // An atomic list or map is owned whole.
    if (Object.keys(fields).length === 0) return fields !== fieldsV1;
    value = (value as JsonObject | undefined)?.[key];
    fields = typeof key === "string" ? fields[`f:${key}`] : itemFields(fields, value);
  }
  return fields !== undefined;
}

function itemFields(fields: JsonObject, item: unknown): unknown {
  const names = (key: string) =>
    key.startsWith("k:") && isRecord(item)
      ? Object.entries(JSON.parse(key.slice(2)) as JsonObject).every(([name, value]) => item[name] === value)
      : key === `v:${JSON.stringify(item)}`;
  return Object.entries(fields).find(([key]) => names(key))?.[1];
}
