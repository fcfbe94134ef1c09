import { posix } from "node:path";
import { dig, isRecord } from "../../json.ts";
import { merge } from "../../release/merge.ts";
import { readKnown } from "../baseline/known.ts";
import { invalid, overLimit } from "../limits.ts";
import { type Declared, layOver } from "./declared.ts";
import { definition, type EnvFileEntry } from "./definition.ts";
import { type Dotenv, parseDotenv } from "./dotenv.ts";
import type { ComposePaths, Files } from "./files.ts";
import type { Variables } from "./interpolate.ts";

const maxExtends = 16;

export interface ProjectSpec {
  paths: ComposePaths;
  /** Where the relative paths in those files start. Default: beside the first. */
  folder?: string;
  /** Default: the `.env` of that folder. */
  envFiles?: readonly string[];
  /** The variables of the project that includes this one, which win over its own. */
  inherited?: Variables;
}

/** Compose files that share a folder and variables. Each `include` is a project of its own. */
export class Project {
  readonly paths: ComposePaths;
  readonly folder: string;
  readonly warnings: string[] = [];
  readonly #files: Files;
  readonly #declared = new Map<string, Declared>();
  readonly #envFiles = new Map<string, Dotenv>();
  #variables: Variables;

  private constructor(files: Files, { paths, folder = posix.dirname(paths[0]), inherited = new Map() }: ProjectSpec) {
    this.#files = files;
    this.paths = paths;
    this.folder = folder;
    this.#variables = inherited;
  }

  static async open(files: Files, spec: ProjectSpec): Promise<Project> {
    const project = new Project(files, spec);
    const dotenv = posix.join(project.folder, ".env");
    // Python projects often have a virtual environment of that name.
    const paths = spec.envFiles ?? ((await files.tree.find(dotenv))?.isFolder === false ? [dotenv] : []);
    const own = new Map<string, string>();
    for (const path of paths) {
      const { values, unset } = await project.#dotenv({ path });
      for (const [name, value] of values) own.set(name, value);
      project.warnings.push(...unset.map((name) => `${path}: ${unsetNotice(name)}`));
    }
    project.#variables = new Map([...own, ...project.#variables]);
    return project;
  }

  get variables(): Variables {
    return this.#variables;
  }

  /** `undefined` for a file that is missing and not required. */
  async envFile(file: EnvFileEntry, where: string): Promise<Dotenv | undefined> {
    const { path, required = true, format } = file;
    if (!(await this.#files.tree.find(path))) {
      if (required) throw invalid(`${where}: ${path} is not in the repository: commit it, or set required: false`);
      return undefined;
    }
    const key = `${format} ${path}`;
    const read = this.#envFiles.get(key) ?? (await this.#dotenv(file));
    this.#envFiles.set(key, read);
    return read;
  }

  /** A value with its variables expanded, and without `x-` keys and empty keys. */
  expand(written: unknown, where: string): { value: unknown } & Pick<Declared, "warnings" | "replaced"> {
    const warnings: string[] = [];
    const replaced: string[][] = [];
    const visit = (value: unknown, path: string[]): unknown => {
      const key = path.join(".");
      if (typeof value === "string") {
        const onUnset = (name: string) => warnings.push(`${key}: ${unsetNotice(name)}`);
        return this.#files.interpolator.expand(value, this.#variables, { where: `${where}: ${key}`, onUnset });
      }
      if (Array.isArray(value)) return value.map((item) => visit(item, path));
      if (!isRecord(value)) return value;
      if ("!reset" in value || "!override" in value) {
        replaced.push(path);
        return visit(value["!override"], path);
      }
      const isUsed = ([name, item]: [string, unknown]) =>
        key === "environment" || (item !== null && !name.startsWith("x-"));
      const entries = Object.entries(value).filter(isUsed);
      return merge(Object.fromEntries(entries.map(([name, item]) => [name, visit(item, [...path, name])])));
    };
    return { value: visit(written, []), warnings, replaced };
  }

  /** `above` holds the services that extend this one. */
  async service(path: string, name: string, above: readonly string[] = []): Promise<Declared> {
    const where = `${path}: service ${name}`;
    if (above.includes(where)) throw invalid(`${where}: extends: it extends itself, directly or through others`);
    if (above.length > maxExtends) throw overLimit(`${where}: the depth of extends`, maxExtends);
    const declared = this.#declared.get(where) ?? (await this.#declare(path, name, [...above, where]));
    this.#declared.set(where, declared);
    return declared;
  }

  async #declare(path: string, name: string, chain: readonly string[]): Promise<Declared> {
    const where = `${path}: service ${name}`;
    const written = dig((await this.#files.document(path)).services, name);
    if (written === undefined) throw invalid(`${chain.at(-2)}: extends: ${path} has no service ${name}`);
    const { value, warnings, replaced } = this.expand(written ?? {}, where);
    const { known, dropped } = readKnown(definition, value, where);
    const folder = this.paths.includes(path) ? this.folder : posix.dirname(path);
    const env_file = known.env_file?.map((file) => ({ ...file, path: posix.join(folder, file.path) }));
    const own = { definition: { ...known, env_file }, dropped, warnings, replaced };
    if (!known.extends) return own;
    const { file, service } = known.extends;
    return layOver(await this.service(file ? posix.join(folder, file) : path, service, chain), own);
  }

  async #dotenv({ path, format }: EnvFileEntry): Promise<Dotenv> {
    const context = { interpolator: this.#files.interpolator, outer: this.#variables, raw: format === "raw" };
    return parseDotenv(await this.#files.text(path), path, context);
  }
}

export function unsetNotice(name: string): string {
  return `the variable ${name} is not set in .env, and reads as empty`;
}
