import { posix } from "node:path";
import { dig, isRecord, type JsonObject } from "../../json.ts";
import { merge } from "../../release/merge.ts";
import { formatBytes, MiB } from "../../size.ts";
import { readYamlValue } from "../../yaml/read.ts";
import { readKnown } from "../baseline/known.ts";
import { invalid, overLimit } from "../limits.ts";
import type { Entry, Tree } from "../tree.ts";
import { additiveLists, type Definition, definition, type EnvFileEntry } from "./definition.ts";
import { type Dotenv, parseDotenv } from "./dotenv.ts";
import { Interpolator, type Variables } from "./interpolate.ts";

const maxBytes = 2 * MiB;
const maxExtends = 16;

/** A service with its variables expanded and its bases merged in. */
export interface Declared {
  definition: Definition;
  /** The keys that `definition` has no place for. */
  dropped: string[];
  /** Each as `key: what happened`. */
  warnings: string[];
}

/** A Compose file and the files that it leads to, each read once. */
export class Project {
  readonly warnings: string[] = [];
  readonly #tree: Tree;
  readonly #signal: AbortSignal;
  readonly #interpolator = new Interpolator();
  readonly #documents = new Map<string, JsonObject>();
  readonly #declared = new Map<string, Declared>();
  readonly #envFiles = new Map<string, Dotenv>();
  #variables: Variables = new Map();
  #bytes = 0;

  private constructor(tree: Tree, signal: AbortSignal) {
    this.#tree = tree;
    this.#signal = signal;
  }

  static async open(tree: Tree, file: Entry, signal: AbortSignal): Promise<Project> {
    const project = new Project(tree, signal);
    const path = posix.join(posix.dirname(file.path), ".env");
    // Python projects often have a virtual environment of that name.
    const dotenv = (await tree.find(path))?.isFolder === false ? await project.envFile({ path }, path) : undefined;
    project.#variables = dotenv?.values ?? new Map();
    project.warnings.push(...(dotenv?.unset ?? []).map((name) => `${path}: ${unsetNotice(name)}`));
    return project;
  }

  get variables(): Variables {
    return this.#variables;
  }

  async document(path: string): Promise<JsonObject & { services: JsonObject }> {
    const document = this.#documents.get(path) ?? (await this.#readYaml(path));
    if (!isRecord(document) || !isRecord(document.services)) throw invalid(`${path} has no map of services`);
    this.#documents.set(path, document);
    return { ...document, services: document.services };
  }

  /** `undefined` for a file that is missing and not required. */
  async envFile({ path, required = true, format }: EnvFileEntry, where: string): Promise<Dotenv | undefined> {
    if (!(await this.#tree.find(path))) {
      if (required) throw invalid(`${where}: ${path} is not in the repository: commit it, or set required: false`);
      return undefined;
    }
    const context = { interpolator: this.#interpolator, outer: this.#variables, raw: format === "raw" };
    const key = `${format} ${path}`;
    const read = this.#envFiles.get(key) ?? parseDotenv(await this.#text(path), path, context);
    this.#envFiles.set(key, read);
    return read;
  }

  expand(text: string, where: string, onUnset: (name: string) => void): string {
    return this.#interpolator.expand(text, this.#variables, { where, onUnset });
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
    const written = dig((await this.document(path)).services, name);
    if (written === undefined) throw invalid(`${chain.at(-2)}: extends: ${path} has no service ${name}`);
    const { value, warnings, replaced } = this.#expandAll(written ?? {}, where);
    const { known, dropped } = readKnown(definition, value, where);
    const beside = (relative: string) => posix.join(posix.dirname(path), relative);
    const own = { ...known, env_file: known.env_file?.map((file) => ({ ...file, path: beside(file.path) })) };
    if (!own.extends) return { definition: own, dropped, warnings };
    const base = await this.service(own.extends.file ? beside(own.extends.file) : path, own.extends.service, chain);
    return {
      definition: extend(replaced.reduce(without, base.definition) as Definition, own),
      dropped: [...new Set([...base.dropped, ...dropped])],
      warnings: [...new Set([...base.warnings, ...warnings])],
    };
  }

  /** Also takes out `x-` keys and empty keys, and notes the paths that `!reset` and `!override` keep from being merged. */
  #expandAll(service: unknown, where: string): { value: unknown; warnings: string[]; replaced: string[][] } {
    const warnings: string[] = [];
    const replaced: string[][] = [];
    const visit = (value: unknown, path: string[]): unknown => {
      const key = path.join(".");
      if (typeof value === "string") {
        return this.expand(value, `${where}: ${key}`, (name) => warnings.push(`${key}: ${unsetNotice(name)}`));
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
    return { value: visit(service, []), warnings, replaced };
  }

  async #readYaml(path: string): Promise<unknown> {
    return readYamlValue(await this.#text(path), path, { signal: this.#signal, compose: true });
  }

  async #text(path: string): Promise<string> {
    const file = await this.#tree.file(path);
    this.#bytes += file.size;
    if (this.#bytes > maxBytes) throw overLimit(`the size of the Compose files, with ${path},`, formatBytes(maxBytes));
    return this.#tree.text(file);
  }
}

export function unsetNotice(name: string): string {
  return `the variable ${name} is not set in .env, and reads as empty`;
}

function extend(base: Definition, own: Definition): Definition {
  const lists = additiveLists.map((key) => [key, base[key] && own[key] && [...base[key], ...own[key]]] as const);
  return merge(base, own, Object.fromEntries(lists));
}

function without(map: JsonObject, [key, ...rest]: readonly string[]): JsonObject {
  if (key === undefined) return {};
  const { [key]: value, ...others } = map;
  return rest.length > 0 && isRecord(value) ? { ...others, [key]: without(value, rest) } : others;
}
