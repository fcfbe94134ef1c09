import { z } from "zod";
import { maxPorts } from "../../api/baseline-service.ts";
import {
  assignments,
  bytes,
  count,
  cpus,
  fileMode,
  flag,
  listOf,
  mapOf,
  seconds,
  shortOr,
  text,
  textAs,
  words,
} from "./scalars.ts";

const portRange = textAs(`a port, or a range of at most ${maxPorts}`, (input) => {
  const [, first = "0", last = first] = /^(\d{1,5})(?:-(\d{1,5}))?$/.exec(input) ?? [];
  const [start, length] = [Number(first), Number(last) - Number(first) + 1];
  const fits = start >= 1 && Number(last) <= 65535 && length >= 1 && length <= maxPorts;
  return fits ? Array.from({ length }, (_, offset) => start + offset) : undefined;
});

const transports = ["TCP", "UDP", "SCTP"] as const;

/** `[[HOST:]PUBLISHED:]TARGET[/PROTOCOL]`. Read from the right, as the host may be an IPv6 address. */
function shortPort(short: string): unknown {
  const [addresses = "", protocol] = short.split("/");
  const [target, published] = addresses.split(":").reverse();
  return { target, published, protocol };
}

const port = shortOr(
  shortPort,
  mapOf({
    target: portRange,
    published: text.optional(),
    protocol: textAs("tcp, udp or sctp", (input) => transports.find((name) => name === input.toUpperCase())).optional(),
    name: text.optional(),
    app_protocol: text.optional(),
  }),
);
export type PortEntry = z.infer<typeof port>;

/** `[SOURCE:]TARGET[:OPTIONS]`, where a source on Windows has a colon of its own. */
function shortVolume(short: string): unknown {
  const [first = "", second, options] = short.replace(/^[a-z]:(?=\\|\/.*:\/)/i, "/").split(":");
  if (second === undefined) return { target: first };
  if (first.startsWith("/") && options === undefined && !second.startsWith("/")) return { target: first };
  const read_only = String(options?.split(",").includes("ro") ?? false);
  return { type: /^[./~\\]|^$/.test(first) ? "bind" : "volume", source: first, target: second, read_only };
}

const volume = shortOr(
  shortVolume,
  mapOf({
    type: text.optional(),
    source: text.optional(),
    target: text,
    read_only: flag.optional(),
    tmpfs: mapOf({ size: bytes.optional() }).optional(),
  }),
);
export type VolumeEntry = z.infer<typeof volume>;

const tmpfs = shortOr(
  (short) => ({ target: short.split(":")[0], size: /[:,]size=([^,]+)/.exec(short)?.[1] }),
  mapOf({ target: text, size: bytes.optional() }),
);

const file = shortOr(
  (source) => ({ source }),
  mapOf({ source: text, target: text.optional(), mode: fileMode.optional() }),
);
export type FileEntry = z.infer<typeof file>;

const envFile = shortOr(
  (path) => ({ path }),
  mapOf({ path: text, required: flag.optional(), format: z.literal("raw", { error: "must be raw" }).optional() }),
);
export type EnvFileEntry = z.infer<typeof envFile>;

const healthcheck = mapOf({
  test: shortOr((line) => (line === "NONE" ? [line] : ["CMD-SHELL", line]), listOf(text)).optional(),
  disable: flag.optional(),
  interval: seconds.optional(),
  timeout: seconds.optional(),
  start_period: seconds.optional(),
  retries: count.optional(),
});
export type Healthcheck = z.infer<typeof healthcheck>;

const quantities = mapOf({ cpus: cpus.optional(), memory: bytes.optional() });

const oneOrMore = <T>(item: z.ZodType<T>) => shortOr((one) => [one], listOf(item));

/** The keys of a service that we read, each in its long form. Whatever this strips is reported as dropped. */
export const definition = mapOf({
  extends: shortOr((service) => ({ service }), mapOf({ service: text, file: text.optional() })),
  profiles: listOf(text),
  image: text,
  entrypoint: words,
  command: words,
  working_dir: text,
  user: text,
  environment: assignments,
  env_file: oneOrMore(envFile),
  labels: assignments,
  ports: listOf(port),
  expose: listOf(port),
  volumes: listOf(volume),
  tmpfs: oneOrMore(tmpfs),
  configs: listOf(file),
  secrets: listOf(file),
  healthcheck,
  deploy: mapOf({
    replicas: count.optional(),
    resources: mapOf({ limits: quantities.optional(), reservations: quantities.optional() }).optional(),
  }),
  scale: count,
  cpus,
  mem_limit: bytes,
  mem_reservation: bytes,
  container_name: text,
  restart: text,
  read_only: flag,
}).partial();
export type Definition = z.infer<typeof definition>;

/** Under `extends` these lists add to the base's. Every other list replaces it. */
export const additiveLists = [
  "profiles",
  "env_file",
  "ports",
  "expose",
  "volumes",
  "tmpfs",
  "configs",
  "secrets",
] as const;
