import { z } from "zod";
import { localReference, objectName, rules } from "./fields.ts";
import { ageColumn, type Resource, type ResourceDefinition } from "./resource.ts";

const mount = z
  .string()
  .max(255)
  .regex(/^\w[\w.-]*(\/\w[\w.-]*)*\/?$/, "must be a path such as secret or teams/payments");

const auth = z
  .object({
    tokenSecretRef: z
      .object({
        name: objectName.describe("The Secret's name, in this namespace."),
        key: z.string().min(1).max(253).default("token").describe("The key that holds the token."),
      })
      .optional()
      .describe("Use a Vault token."),
    kubernetes: z
      .object({
        role: z.string().min(1).max(255).describe("The Vault role. Its audience must be this store's address."),
        mount: mount.default("kubernetes").describe("Where the Kubernetes auth method is mounted."),
      })
      .optional()
      .describe("Log in as the service account of the App that reads."),
  })
  .meta(
    rules({
      rule: "has(self.tokenSecretRef) != has(self.kubernetes)",
      message: "set exactly one of tokenSecretRef and kubernetes",
      holds: (self: object) => "tokenSecretRef" in self !== "kubernetes" in self,
    }),
  );

const vault = z.object({
  address: z
    .string()
    .max(2048)
    .regex(/^https?:\/\/[^\s/@?#\\]+(\/[^\s?#\\]*)?$/, "must look like https://vault.example.com:8200")
    .describe("The server's address."),
  mount: mount.default("secret").describe("Where the KV version 2 engine is mounted."),
  namespace: mount.optional().describe("The Vault Enterprise namespace."),
  caSecretRef: localReference.optional().describe("A Secret whose ca.crt signs the server's certificate."),
  auth: auth.describe("How to log in."),
});
export type VaultSettings = z.infer<typeof vault>;

const spec = z.object({ vault: vault.describe("A HashiCorp Vault with a KV version 2 engine.") });

export type SecretStoreSpec = z.infer<typeof spec>;
export type SecretStore = Resource<SecretStoreSpec>;

export const secretStoreResource: ResourceDefinition<SecretStoreSpec> = {
  apiVersion: "holdfast.dev/v1alpha1",
  kind: "SecretStore",
  plural: "secretstores",
  description: "A SecretStore is where the Apps of its namespace read the values of env[].store.",
  spec,
  columns: [
    { name: "Address", type: "string", jsonPath: ".spec.vault.address" },
    { name: "Mount", type: "string", jsonPath: ".spec.vault.mount" },
    ageColumn,
  ],
};
