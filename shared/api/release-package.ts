import { z } from "zod";
import { duration, localReference, objectName, rules } from "./fields.ts";

export const kubocdVersion = "kubocd.kubotal.io/v1alpha1";

const verify = z.object({
  provider: z.enum(["cosign", "notation"]).default("cosign").describe("Who signed. Only cosign is supported."),
  secretRef: localReference.optional().describe("A Secret whose *.pub keys hold the trusted public keys."),
  matchOIDCIdentity: z
    .array(
      z.object({
        issuer: z.string().describe("A pattern for the identity's issuer."),
        subject: z.string().describe("A pattern for the identity's subject."),
      }),
    )
    .optional()
    .describe("For keyless verification, which is refused."),
});

/** How a package is pulled. A Release sets these, and a packageRedirect replaces them. */
export const pullFields = {
  interval: duration.optional().describe("How often the tag is read. 0s takes the Configs' defaultPackageInterval."),
  timeout: duration.optional().describe("How long a pull may take; at most 5m."),
  secretRef: localReference.optional().describe("A dockerconfigjson Secret, in the Release's namespace."),
  certSecretRef: localReference.optional().describe("A Secret with ca.crt, or tls.crt and tls.key, or all three."),
  proxySecretRef: localReference.optional().describe("A Secret with a proxy's address, username and password."),
  provider: z.enum(["generic", "aws", "azure", "gcp"]).optional().describe("How to log in. Only generic is supported."),
  verify: verify.optional().describe("Deploy the package only if one of these keys has signed it."),
  serviceAccountName: objectName.optional().describe("An account whose imagePullSecrets are used to log in."),
  insecure: z.boolean().optional().describe("Reach the registry over plain HTTP."),
  suspend: z.boolean().optional().describe("Stop following the tag, and stay on the package last loaded."),
  ignore: z.string().optional().describe("Files of the package to leave out, as .gitignore patterns."),
};
export type PullSettings = z.infer<z.ZodObject<typeof pullFields>>;

export const packageReference = z
  .object({
    repository: z.string().min(1).max(2048).describe("host/path, without oci:// or a tag. Add @sha256:… to pin it."),
    tag: z.string().min(1).max(255).optional().describe("The tag. Required unless repository is pinned by digest."),
    ...pullFields,
    interval: duration.default("5m").describe(pullFields.interval.description ?? ""),
    timeout: duration.default("60s").describe(pullFields.timeout.description ?? ""),
  })
  .meta(
    rules({
      rule: "has(self.tag) || self.repository.contains('@')",
      message: "tag is required, unless repository ends in @sha256:…",
      holds: (self: { tag?: string; repository: string }) => self.tag !== undefined || self.repository.includes("@"),
    }),
  );
export type PackageReference = z.infer<typeof packageReference>;
