import type { KubeObject } from "../kube/object.ts";

/** What every renderer returns. */
export interface Rendered {
  objects: KubeObject[];
  /** What was skipped or guessed. */
  warnings: string[];
  /** The objects are a chart's, so a release that `helm install` made may already be running. */
  chart?: boolean;
  /** Plain JSON that is recorded with the objects, for a kind's status. */
  notes?: unknown;
}
