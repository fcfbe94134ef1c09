import { WorkerPool } from "../offload.ts";
import { KiB } from "../size.ts";
import { onlyValue, type ParseOptions, parseYaml, type YamlStream } from "./parse.ts";

export interface ReadOptions extends ParseOptions {
  signal: AbortSignal;
}

/** Parsing takes about half a millisecond per KiB, so below this the event loop waits some 30 ms at most. */
const inlineChars = 64 * KiB;
const timeoutMs = 120_000;
const workers = new WorkerPool<Parameters<typeof parseYaml>, YamlStream>("yaml", import.meta.url);

/** `parseYaml` for text of any size: a large one is parsed on another thread. */
export async function readYaml(text: string, name: string, { signal, ...options }: ReadOptions): Promise<YamlStream> {
  signal.throwIfAborted();
  if (text.length <= inlineChars) return parseYaml(text, name, options);
  return workers.run([text, name, options], { what: `reading ${name}`, signal, timeoutMs });
}

/** `parseYamlValue` for text of any size. */
export async function readYamlValue(text: string, name: string, options: ReadOptions): Promise<unknown> {
  return onlyValue(await readYaml(text, name, options), name);
}
