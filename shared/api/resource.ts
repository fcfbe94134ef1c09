import type { z } from "zod";
import type { ObjectMeta } from "../kube/object.ts";

export interface Column {
  name: string;
  type: "string" | "integer" | "boolean" | "date";
  jsonPath: string;
  /** 1 shows only under `-o wide`. */
  priority?: 1;
}

/**
 * A custom resource: the one source of its types, defaults and CRD. Every field needs `.describe()`. Rules go in
 * `.meta(rules(…))`, because `.refine()` does not reach the CRD.
 */
export interface ResourceDefinition<Spec = unknown, Status = unknown> {
  apiVersion: string;
  kind: string;
  plural: string;
  description: string;
  shortNames?: string[];
  /** Default: namespaced. */
  clusterScoped?: boolean;
  /** Runs on the pipeline, and so has the fields of `deployable.ts`. */
  deployable?: boolean;
  spec: z.ZodType<Spec>;
  status?: z.ZodType<Status>;
  columns: Column[];
}

/** An object as the API server returns it, with defaults filled in. */
export type Resource<Spec, Status = never> = {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  spec: Spec;
  status?: Status;
};

export const ageColumn: Column = { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" };

export const readyColumns: Column[] = [
  { name: "Ready", type: "string", jsonPath: '.status.conditions[?(@.type=="Ready")].status' },
  { name: "Message", type: "string", jsonPath: '.status.conditions[?(@.type=="Ready")].message', priority: 1 },
];
