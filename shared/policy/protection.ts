import { z } from "zod";
import type { Deployable } from "../api/deployable.ts";
import type { ResourceDefinition } from "../api/resource.ts";
import { resources } from "../api/resources.ts";
import type { KubeObject } from "../kube/object.ts";
import { specOf } from "./change.ts";
import { policyOf } from "./kinds/index.ts";

export function isProtectable({ spec }: ResourceDefinition): boolean {
  return spec instanceof z.ZodObject && "protected" in spec.shape;
}

export const protectableResources: ResourceDefinition[] = resources.filter(isProtectable);

/** Why a resource may not be deleted, in the references' words. One whose deletion has begun is past protecting. */
export function protectionOf(object: KubeObject): string | undefined {
  const { name, deletionTimestamp } = object.metadata;
  if (deletionTimestamp) return undefined;
  const isProtected = specOf(object).protected;
  if (isProtected === undefined) return policyOf(object).protection?.(object);
  return isProtected ? `${object.kind.toLowerCase()} ${name} is protected` : undefined;
}

/** Whether a resource lives in a namespace, or has deployed into it. A spec could name any, so only the status counts. */
export function occupies(object: KubeObject, namespace: string): boolean {
  return (
    object.metadata.namespace === namespace || Boolean((object as Deployable).status?.namespaces?.includes(namespace))
  );
}
