import { z } from "zod";
import { env, envFrom, probeFields, pullSecrets } from "../../api/container.ts";
import { stringMap } from "../../api/fields.ts";

/** The fields of Kubernetes objects that a service is derived from. Whatever these strip is reported as dropped. */

const quantity = z.union([z.number(), z.string()]).transform(String);
const quantities = z.record(z.string(), quantity).optional();

/** A number, or the name of a container's port. */
const portReference = z.union([z.int(), z.string()]);
const onPort = { port: portReference };

const probe = z.object({
  ...probeFields,
  httpGet: probeFields.httpGet.unwrap().extend(onPort).optional(),
  tcpSocket: z.object(onPort).optional(),
});
export type Probe = z.infer<typeof probe>;

const security = z.object({ runAsUser: z.int().optional(), runAsGroup: z.int().optional() });

const volumeMount = z.object({
  name: z.string(),
  mountPath: z.string(),
  subPath: z.string().optional(),
  readOnly: z.boolean().optional(),
});
export type VolumeMount = z.infer<typeof volumeMount>;

const containerPort = z.object({
  name: z.string().optional(),
  containerPort: z.int(),
  protocol: z.string().optional(),
});

export const container = z.object({
  name: z.string().optional(),
  image: z.string().optional(),
  command: z.array(z.string()).optional(),
  args: z.array(z.string()).optional(),
  workingDir: z.string().optional(),
  env: env.optional(),
  envFrom: envFrom.optional(),
  ports: z.array(containerPort).optional(),
  resources: z.object({ requests: quantities, limits: quantities }).optional(),
  readinessProbe: probe.optional(),
  livenessProbe: probe.optional(),
  volumeMounts: z.array(volumeMount).optional(),
  securityContext: security.extend({ readOnlyRootFilesystem: z.boolean().optional() }).optional(),
});
export type Container = z.infer<typeof container>;

const projection = z.object({
  items: z.array(z.object({ key: z.string(), path: z.string(), mode: z.int().optional() })).optional(),
  defaultMode: z.int().optional(),
  optional: z.boolean().optional(),
});
export type Projection = z.infer<typeof projection>;

const volume = z.looseObject({
  name: z.string(),
  emptyDir: z.object({ medium: z.string().optional(), sizeLimit: quantity.optional() }).optional(),
  configMap: projection.extend({ name: z.string() }).optional(),
  secret: projection.extend({ secretName: z.string() }).optional(),
});
export type Volume = z.infer<typeof volume>;

const pod = z.object({
  containers: z
    .array(z.looseObject({ name: z.string().optional(), ports: z.array(containerPort.loose()).optional() }))
    .min(1),
  volumes: z.array(volume).optional(),
  imagePullSecrets: pullSecrets.optional(),
  securityContext: security.optional(),
});
export type Pod = z.infer<typeof pod>;

export const workloadSpec = z.object({
  replicas: z.int().optional(),
  selector: z.unknown().optional(),
  serviceName: z.unknown().optional(),
  volumeClaimTemplates: z.array(z.looseObject({ metadata: z.looseObject({ name: z.string() }) })).optional(),
  template: z.object({
    metadata: z.object({ name: z.string().optional(), labels: stringMap.optional() }).optional(),
    spec: pod,
  }),
});
export type WorkloadSpec = z.infer<typeof workloadSpec>;

export const serviceSpec = z.object({
  type: z.string().optional(),
  selector: stringMap.optional(),
  ports: z
    .array(
      z.object({
        name: z.string().optional(),
        port: z.int(),
        targetPort: portReference.optional(),
        protocol: z.enum(["TCP", "UDP", "SCTP"]).optional(),
        appProtocol: z.string().optional(),
      }),
    )
    .optional(),
});
export type ServiceSpec = z.infer<typeof serviceSpec>;
