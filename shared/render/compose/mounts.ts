import { posix } from "node:path";
import type { ServiceMount } from "../../api/baseline-service.ts";
import { lastOfEach } from "../../lists.ts";
import type { Warn } from "../baseline/known.ts";
import type { Definition, FileEntry, VolumeEntry } from "./definition.ts";

export type FileSection = "configs" | "secrets";

/** The name in the cluster of a top-level config or secret. */
export type ObjectNames = (section: FileSection, source: string) => string;

export function mountsOf(definition: Definition, objectName: ObjectNames, warn: Warn): ServiceMount[] {
  const { volumes = [], tmpfs = [], configs = [], secrets = [] } = definition;
  const mounts = [
    ...lastOfEach(volumes, ({ target }) => target).flatMap((volume) => folderOf(volume, warn) ?? []),
    ...tmpfs.map(({ target, size }) => inMemory(target, size)),
    ...configs.map((file) => fileOf("configs", file, objectName("configs", file.source), warn)),
    ...secrets.map((file) => fileOf("secrets", file, objectName("secrets", file.source), warn)),
  ];
  const cleaned = mounts.map((mount) => ({ ...mount, path: posix.resolve("/", mount.path) }));
  return lastOfEach(cleaned, ({ path }) => path);
}

function folderOf({ type = "volume", target, read_only, tmpfs }: VolumeEntry, warn: Warn): ServiceMount | undefined {
  if (type !== "volume" && type !== "tmpfs") {
    warn("volumes", `the ${type} mount at ${target} was dropped: its source does not exist in the cluster`);
    return undefined;
  }
  if (read_only) warn("volumes", `read-only was dropped: ${target} is an empty, writable folder`);
  return type === "tmpfs" ? inMemory(target, tmpfs?.size) : { path: target };
}

function inMemory(path: string, sizeLimit: string | undefined): ServiceMount {
  return { path, medium: "Memory", sizeLimit };
}

function fileOf(
  section: FileSection,
  { source, target = source, mode }: FileEntry,
  name: string,
  warn: Warn,
): ServiceMount {
  const [kind, field, folder] =
    section === "secrets" ? ["Secret", "secret", "/run/secrets"] : ["ConfigMap", "configMap", "/"];
  warn(section, `${source} is not copied from the repository: the ${kind} ${name} must exist, with the key ${source}`);
  return { path: posix.resolve(folder, target), [field]: { name, key: source }, mode };
}
