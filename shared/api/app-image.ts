import { z } from "zod";
import { objectName, port, resourceRequirements } from "./fields.ts";

const envVar = z.object({
  name: z.string().min(1).describe("The variable's name."),
  value: z.string().optional().describe("A literal value."),
  secretRef: z
    .object({ name: objectName.describe("The Secret's name."), key: z.string().describe("The key to read.") })
    .optional()
    .describe("A value from a Secret in the destination namespace."),
  store: z
    .object({
      id: objectName.describe("The name of a SecretStore in the App's namespace."),
      path: z.string().describe("The secret's path in the store."),
      key: z.string().describe("The key to read."),
    })
    .optional()
    .describe("A value from a secret store."),
});

const probe = z.object({
  disabled: z.boolean().optional().describe("Run no probe."),
  path: z.string().optional().describe("Probe this HTTP path, rather than the TCP port."),
  initialDelaySeconds: z.int32().min(0).optional().describe("Seconds before the first probe."),
  periodSeconds: z.int32().min(0).optional().describe("Seconds between probes."),
  failureThreshold: z.int32().min(0).optional().describe("Failures in a row that make the pod unready."),
});

const workload = z.object({
  port: port.default(80).describe("The port that the container listens on."),
  replicas: z.int32().min(0).default(1).describe("How many pods run, unless autoscaling is on."),
  env: z.array(envVar).max(1000).optional().describe("Environment variables."),
  resources: resourceRequirements.optional().describe("Default: requests of 100m CPU and 128Mi memory."),
  probe: probe.optional().describe("The readiness probe. Default: a TCP probe on port."),
});

const ingress = z.object({
  enabled: z.boolean().optional().describe("Create an Ingress."),
  host: z.string().max(253).optional().describe("The host name that it answers."),
  tlsSecretRef: z.string().optional().describe("The Secret with its certificate."),
});

const autoscaling = z.object({
  enabled: z.boolean().optional().describe("Create a HorizontalPodAutoscaler, and leave the replica count to it."),
  min: z.int32().min(1).optional().describe("The fewest pods."),
  max: z.int32().min(1).optional().describe("The most pods."),
  cpuPercent: z.int32().min(1).optional().describe("The CPU use to aim for, in percent of the request."),
});

export const imageSource = z.object({
  registryRef: z.string().max(253).optional().describe("A dockerconfigjson Secret, with one host, in this namespace."),
  repository: z.string().min(1).max(2048).describe("The image repository; with registryRef, relative to its host."),
  tag: z.string().min(1).max(255).describe("The image tag."),
  tagPolicy: z
    .enum(["Pinned", "Follow"])
    .default("Pinned")
    .describe("Pinned keeps the tag's digest until a Deploy. Follow moves with the tag."),
  pullSecretRef: z.string().optional().describe("The pods' image pull Secret, in the destination namespace."),
  workload: workload.optional().describe("The Deployment."),
  ingress: ingress.optional().describe("The Ingress."),
  autoscaling: autoscaling.optional().describe("The autoscaler."),
});
export type ImageSource = z.infer<typeof imageSource>;
