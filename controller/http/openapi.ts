import { z } from "zod";
import { appResource } from "#shared/api/app.ts";
import { dnsLabel } from "#shared/api/fields.ts";
import type { JsonObject } from "#shared/json.ts";
import { version } from "#shared/version.ts";
import { actions } from "./actions.ts";

export const listQuery = z.strictObject({
  namespace: dnsLabel.optional().describe("Default: every namespace, which needs the right to list them all."),
  labelSelector: z.string().optional().describe("As for kubectl --selector."),
  limit: z.coerce.number().int().min(1).optional().describe("The most Apps on a page. Default: all."),
  continue: z.string().optional().describe("From the page before."),
});

const schemaOf = (schema: z.ZodType) => z.toJSONSchema(schema, { target: "openapi-3.0", io: "input" });
const json = (schema: object) => ({ "application/json": { schema } });
const named = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const appParameters = ["namespace", "name"].map((name) => ({
  name,
  in: "path",
  required: true,
  schema: { type: "string" },
}));

export function openApiDocument(): JsonObject {
  const listParameters = Object.entries(listQuery.shape).map(([name, field]) => ({
    name,
    in: "query",
    description: field.description,
    schema: schemaOf(field.unwrap()),
  }));
  const actionPaths = Object.entries(actions).map(([name, { summary, body, status }]) => {
    const requestBody = { content: json(schemaOf(body)) };
    const post = { ...endpoint(`${name}App`, summary, status, "App"), parameters: appParameters, requestBody };
    return [`/apps/{namespace}/{name}/${name}`, { post }];
  });
  return {
    openapi: "3.0.3",
    info: {
      title: "Holdfast",
      version,
      description: "Reads and steers Apps, with the caller's own Kubernetes rights.",
    },
    security: [{ kubernetes: [] }],
    paths: {
      "/apps": { get: { ...endpoint("listApps", "List Apps", 200, "AppList"), parameters: listParameters } },
      "/apps/{namespace}/{name}": {
        get: { ...endpoint("getApp", "Read an App", 200, "App"), parameters: appParameters },
      },
      ...Object.fromEntries(actionPaths),
    },
    components: {
      securitySchemes: { kubernetes: { type: "http", scheme: "bearer", description: "Any token the cluster takes." } },
      schemas: schemas(),
    },
  };
}

function endpoint(operationId: string, summary: string, status: number, schema: string): JsonObject {
  const description =
    status === 202 ? "Stored as spec.operation. The outcome follows in status.operationState." : "Done.";
  const responses = {
    [status]: { description, content: json(named(schema)) },
    default: { description: "Refused, mostly by the API server and with its status.", content: json(named("Problem")) },
  };
  return { operationId, summary, responses };
}

function schemas(): JsonObject {
  const { spec, status = z.unknown() } = appResource;
  const metadata = z.looseObject({ namespace: z.string(), name: z.string() });
  const app = z.object({ apiVersion: z.string(), kind: z.string(), metadata, spec, status: status.optional() });
  const next = { type: "string", description: "Set when there is another page." };
  return {
    App: schemaOf(app),
    AppList: {
      type: "object",
      required: ["items"],
      properties: { items: { type: "array", items: named("App") }, continue: next },
    },
    Problem: schemaOf(z.object({ reason: z.string(), message: z.string() })),
  };
}
