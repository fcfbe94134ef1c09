import { z } from "zod";
import { localReference, objectName, port, quantity, rules } from "./fields.ts";

/** Parts of a container that keep their Kubernetes shape in a WarbleApp and a Baseline. None reaches the host. */

export const image = z.string().min(1).max(2048).regex(/^\S+$/, "must not hold spaces");

export const configKey = z
  .string()
  .max(253)
  .regex(/^[-._a-zA-Z0-9]+$/, "must be letters, digits, dashes, dots and underscores");

export const absolutePath = z.string().max(4096).regex(/^\//, "must start with /");

export const pullSecrets = z.array(localReference).max(16);

const optional = z.boolean().optional().describe("Start the pod even if it is missing.");

const wholeObject = z.object({ name: objectName.describe("Its name, in this namespace."), optional });

export const keySelector = wholeObject.extend({ key: configKey.describe("The key to read.") });

const valueFrom = z.object({
  secretKeyRef: keySelector.optional().describe("A key of a Secret."),
  configMapKeyRef: keySelector.optional().describe("A key of a ConfigMap."),
  fieldRef: z
    .object({
      apiVersion: z.string().optional().describe("The version that fieldPath is written for. Default: v1."),
      fieldPath: z.string().describe("Such as metadata.name."),
    })
    .optional()
    .describe("A field of the pod."),
  resourceFieldRef: z
    .object({
      resource: z.string().describe("Such as limits.memory."),
      divisor: quantity.optional().describe("The unit. Default: 1."),
    })
    .optional()
    .describe("A request or limit of the container."),
});

const envVar = z
  .object({
    name: z.string().min(1).max(1024).describe("The variable's name."),
    value: z.string().optional().describe("Its value. As in a pod, $(NAME) stands for an earlier variable."),
    valueFrom: valueFrom.optional().describe("Where to read the value."),
  })
  .meta(
    rules({
      rule: "!has(self.value) || !has(self.valueFrom)",
      message: "set value or valueFrom, not both",
      holds: (self: { value?: string; valueFrom?: unknown }) => self.value === undefined || !self.valueFrom,
    }),
  );

export const env = z.array(envVar).max(1000);

export const envFrom = z
  .array(
    z.object({
      prefix: z.string().optional().describe("Put before each variable's name."),
      configMapRef: wholeObject.optional().describe("A ConfigMap."),
      secretRef: wholeObject.optional().describe("A Secret."),
    }),
  )
  .max(64);

const count = z.int32().min(0).optional();
const probePort = port.describe("The container's port.");
const header = z.object({ name: z.string().describe("Its name."), value: z.string().describe("Its value.") });

export const probeFields = {
  exec: z
    .object({ command: z.array(z.string()).min(1).describe("The program and its arguments. No shell reads them.") })
    .optional()
    .describe("Run a command in the container."),
  httpGet: z
    .object({
      path: z.string().optional().describe("The path. Default: /."),
      port: probePort,
      scheme: z.enum(["HTTP", "HTTPS"]).optional().describe("Default: HTTP."),
      httpHeaders: z.array(header).optional().describe("Headers to send."),
    })
    .optional()
    .describe("Send an HTTP request."),
  tcpSocket: z.object({ port: probePort }).optional().describe("Open a connection."),
  grpc: z
    .object({ port: probePort, service: z.string().optional().describe("The service to ask about.") })
    .optional()
    .describe("Call the gRPC health service."),
  initialDelaySeconds: count.describe("Seconds before the first probe."),
  periodSeconds: count.describe("Seconds between probes."),
  timeoutSeconds: count.describe("Seconds that one probe may take."),
  successThreshold: count.describe("Successes in a row that make the pod ready."),
  failureThreshold: count.describe("Failures in a row that make the pod unready."),
};

export const probeChecks = ["exec", "httpGet", "tcpSocket", "grpc"];
