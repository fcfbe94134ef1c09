import type { App } from "#shared/api/app.ts";
import { Failure } from "#shared/failure.ts";
import { keyOf } from "#shared/kube/object.ts";
import { Waiting } from "../../pipeline/kind.ts";
import { isReady } from "../../pipeline/status.ts";

/** Looks an App up by `namespace/name`. */
export type FindApp = (key: string) => App | undefined;

/** Why an App cannot be rendered yet, if one of its `dependsOn` is the reason. */
export function unmetDependency(app: App, find: FindApp): Failure | undefined {
  const cycle = cycleThrough(app, find);
  if (cycle) {
    const message = `Apps depend on each other: ${cycle.join(" -> ")}. Remove one of these from spec.dependsOn`;
    return new Failure("DependencyCycle", message, { retry: false });
  }
  for (const key of dependenciesOf(app)) {
    const other = find(key);
    if (!other) return new Waiting("DependencyNotReady", `waiting for App ${key}, which does not exist`);
    if (!isReady(other)) return new Waiting("DependencyNotReady", `waiting for App ${key} to be ready`);
  }
  return undefined;
}

function dependenciesOf({ metadata, spec }: App): string[] {
  return spec.dependsOn?.map(({ name, namespace = metadata.namespace }) => keyOf({ namespace, name })) ?? [];
}

function cycleThrough(app: App, find: FindApp): string[] | undefined {
  const start = keyOf(app.metadata);
  const paths = new Map(dependenciesOf(app).map((key) => [key, [start, key]]));
  // A Map's iterator also visits what is added on the way, which makes this a breadth-first search.
  for (const [key, path] of paths) {
    if (key === start) return path;
    const other = find(key);
    for (const next of other ? dependenciesOf(other) : []) if (!paths.has(next)) paths.set(next, [...path, next]);
  }
  return undefined;
}
