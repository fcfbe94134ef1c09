import { z } from "zod";
import { crossNamespaceReference, freeForm } from "./fields.ts";
import { kubocdVersion } from "./release-package.ts";
import { ageColumn, type Resource, type ResourceDefinition } from "./resource.ts";

const spec = z.object({
  description: z.string().optional().describe("A short description."),
  context: freeForm.optional().describe("The values, which templates read as .Context."),
  parents: z.array(crossNamespaceReference).optional().describe("Contexts whose values lie under these, in order."),
  abstract: z.boolean().optional().describe("A hint for user interfaces that it is meant only as a parent."),
  protected: z.boolean().optional().describe("Refuse the deletion of this Context."),
});

const status = z.object({
  observedGeneration: z.int().optional().describe("The generation that this status describes."),
  phase: z.enum(["READY", "ERROR"]).optional().describe("ERROR when a parent is missing or in error, or on a cycle."),
  message: z.string().optional().describe("What is wrong."),
  parents: z.string().optional().describe("The parents, as namespace:name."),
  context: freeForm.optional().describe("The values, merged with the parents'. Absent when there are no parents."),
});

export type ContextSpec = z.infer<typeof spec>;
export type ContextStatus = z.infer<typeof status>;
export type Context = Resource<ContextSpec, ContextStatus>;

export const contextResource: ResourceDefinition<ContextSpec, ContextStatus> = {
  apiVersion: kubocdVersion,
  kind: "Context",
  plural: "contexts",
  shortNames: ["ctx", "kctx", "kcontext"],
  description: "A Context holds values that describe an environment, for the templates of many Releases.",
  spec,
  status,
  columns: [
    { name: "Description", type: "string", jsonPath: ".spec.description" },
    { name: "Parents", type: "string", jsonPath: ".status.parents" },
    { name: "Status", type: "string", jsonPath: ".status.phase" },
    { name: "Message", type: "string", jsonPath: ".status.message", priority: 1 },
    ageColumn,
  ],
};
