import { type SourcePolicy, sourcePolicyResource } from "../../api/source-policy.ts";
import { compilePolicy } from "../rules.ts";
import type { KindPolicy } from "./kind.ts";

export const sourcePolicyPolicy: KindPolicy<SourcePolicy> = {
  definition: sourcePolicyResource,
  validate: (policy) => compilePolicy(policy).faults,
};
