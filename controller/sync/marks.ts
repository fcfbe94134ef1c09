import { annotations } from "#shared/api/names.ts";
import type { KubeObject } from "#shared/kube/object.ts";
import { checkOrdering, invalid } from "./steps.ts";

const choices: Record<string, readonly string[]> = {
  [annotations.prune]: ["disabled", "allow"],
  [annotations.recreate]: ["true", "false"],
  [annotations.ifAbsent]: ["true", "false"],
  [annotations.substitute]: ["disabled"],
};

/** Refuses our annotations where they could not be acted on, before anything is applied. */
export function checkMarks(objects: readonly KubeObject[]): void {
  checkOrdering(objects);
  for (const object of objects) {
    for (const [name, known] of Object.entries(choices)) {
      const value = object.metadata.annotations?.[name];
      if (value !== undefined && !known.includes(value))
        throw invalid(object, `${name}: "${value}": use ${known.join(" or ")}, or remove it`);
    }
  }
}
