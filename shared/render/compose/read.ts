import { posix } from "node:path";
import { maxServices } from "../../api/baseline-service.ts";
import { dig, isRecord, type JsonObject } from "../../json.ts";
import type { Warn } from "../baseline/known.ts";
import { checkedService, type Derived } from "../baseline/services.ts";
import { invalid, overLimit } from "../limits.ts";
import type { Entry, Tree } from "../tree.ts";
import { serviceName } from "../workload/text.ts";
import type { Definition } from "./definition.ts";
import type { ObjectNames } from "./mounts.ts";
import { type Declared, Project, unsetNotice } from "./project.ts";
import { serviceOf } from "./service.ts";

/** In the order that Compose prefers them. */
export const composeFileNames = ["compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"];

export interface ComposeOptions {
  profiles?: readonly string[];
  signal: AbortSignal;
}

/** Networks and volumes are judged where a service uses them. */
const readSections = ["version", "name", "services", "networks", "volumes", "configs", "secrets"];

const whyDropped: Record<string, string> = {
  build: "ignored: nothing is built, so push the image to a registry and set image",
  depends_on: "dropped: every service starts at once, so connections at start-up must retry",
  networks: "dropped: every service reaches every other, by its name alone",
};

export async function readCompose(tree: Tree, file: Entry, options: ComposeOptions): Promise<Derived> {
  const project = await Project.open(tree, file, options.signal);
  const document = await project.document(file.path);
  const warnings = [...project.warnings, ...(await unreadParts(tree, file, document))];
  const active = await activeServices(project, file, options, warnings);
  refuseNamesakes([...active.keys()], file);
  const services = [];
  for (const [written, { definition, dropped, warnings: found }] of active) {
    const [name, where] = [serviceName(written), `${file.path}: service ${written}`];
    const warn: Warn = (key, what) => warnings.push(`service ${written}: ${key}: ${what}`);
    if (name !== written) warn("name", `Kubernetes does not allow it, so others reach the service as ${name}`);
    warnings.push(...found.map((warning) => `service ${written}: ${warning}`));
    for (const key of dropped)
      warn(key, (Object.hasOwn(whyDropped, key) && whyDropped[key]) || "not supported, and dropped");
    warnOfOutsideData(definition, document, warn);
    const environment = await environmentOf(definition, project, where, warn);
    const objectName = objectNames(project, document, where, warn);
    services.push(checkedService(serviceOf(definition, { name, where, environment, objectName, warn }), where));
  }
  return { services, warnings: [...warnings, ...sharedVolumes(active)] };
}

async function unreadParts(tree: Tree, file: Entry, document: JsonObject): Promise<string[]> {
  const sections = Object.keys(document).filter((key) => !readSections.includes(key) && !key.startsWith("x-"));
  const folder = await tree.folder(posix.dirname(file.path));
  const overrides = (await tree.names(folder)).filter((name) => /^(docker-)?compose\.override\.ya?ml$/.test(name));
  return [
    ...sections.map((key) => `${file.path}: ${key}: not supported, and dropped`),
    ...overrides.map((name) => `${posix.join(folder.path, name)} is not read: put overrides in spec.services`),
  ];
}

async function activeServices(
  project: Project,
  file: Entry,
  options: ComposeOptions,
  warnings: string[],
): Promise<Map<string, Declared>> {
  const names = Object.keys((await project.document(file.path)).services).filter((name) => !name.startsWith("x-"));
  if (names.length > maxServices) throw overLimit(`the number of services in ${file.path}`, maxServices);
  const enabled = options.profiles ?? project.variables.get("COMPOSE_PROFILES")?.split(/\s*,\s*/) ?? [];
  const active = new Map<string, Declared>();
  for (const name of names) {
    const declared = await project.service(file.path, name);
    const { profiles = [] } = declared.definition;
    if (profiles.length === 0 || enabled.some((on) => on === "*" || profiles.includes(on))) active.set(name, declared);
    else
      warnings.push(
        `service ${name}: profiles: skipped, as source.compose.profiles has none of ${profiles.join(", ")}`,
      );
  }
  return active;
}

function refuseNamesakes(written: readonly string[], file: Entry): void {
  const first = new Map<string, string>();
  for (const name of written) {
    const other = first.get(serviceName(name));
    if (other !== undefined) {
      throw invalid(`${file.path}: the services ${other} and ${name} both become ${serviceName(name)}: rename one`);
    }
    first.set(serviceName(name), name);
  }
}

async function environmentOf(
  { env_file = [], environment = {} }: Definition,
  project: Project,
  where: string,
  warn: Warn,
): Promise<Map<string, string>> {
  const values = new Map<string, string>();
  for (const file of env_file) {
    const read = await project.envFile(file, `${where}: env_file`);
    if (!read) warn("env_file", `${file.path} is not in the repository, and was skipped`);
    for (const name of read?.unset ?? []) warn("env_file", unsetNotice(name));
    for (const [name, value] of read?.values ?? []) values.set(name, value);
  }
  for (const [name, written] of Object.entries(environment)) {
    const value = written ?? project.variables.get(name);
    if (value !== undefined) values.set(name, value);
    else {
      values.delete(name);
      warn("environment", `${name} has no value here or in .env, and was left out`);
    }
  }
  return values;
}

function objectNames(project: Project, document: JsonObject, where: string, warn: Warn): ObjectNames {
  return (section, source) => {
    const entry = dig(document, section, source);
    if (entry === undefined) throw invalid(`${where}: ${section}: ${source} is not among the top-level ${section}`);
    const given = isRecord(entry) ? (entry.name ?? dig(entry, "external", "name")) : undefined;
    const onUnset = (variable: string) => warn(section, unsetNotice(variable));
    const name = typeof given === "string" ? project.expand(given, `${where}: ${section}`, onUnset) : source;
    return /^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/.test(name) ? name : serviceName(name);
  };
}

/** Such a volume comes with data, which the empty folder in its place does not have. */
function warnOfOutsideData({ volumes = [] }: Definition, document: JsonObject, warn: Warn): void {
  for (const { source = "", target } of volumes) {
    const key = ["external", "driver_opts"].find(
      (key) => (dig(document, "volumes", source, key) ?? "false") !== "false",
    );
    if (key) warn("volumes", `${key} of the volume ${source} was dropped: ${target} starts empty`);
  }
}

/** On a laptop they would see each other's files. */
function sharedVolumes(services: ReadonlyMap<string, Declared>): string[] {
  const users = new Map<string, string[]>();
  for (const [name, { definition }] of services) {
    for (const { type = "volume", source } of definition.volumes ?? []) {
      if (type === "volume" && source) users.set(source, [...(users.get(source) ?? []), name]);
    }
  }
  return [...users]
    .filter(([, names]) => names.length > 1)
    .flatMap(([volume, names]) =>
      names.map(
        (name) => `service ${name}: volumes: ${volume} is not shared: each mount is an empty folder of its own`,
      ),
    );
}
