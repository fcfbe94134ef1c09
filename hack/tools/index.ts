import { accessSync, constants } from "node:fs";
import { mkdir } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import semver from "semver";
import { messageOf } from "#shared/failure.ts";
import { attempt, run } from "../run.ts";
import { cached } from "./cache.ts";
import { download } from "./download.ts";
import { type Pin, pins, type Tool } from "./pins.ts";

/** Gets each tool, and puts it on this process's PATH for the programs it starts. */
export async function useTools(...tools: Tool[]): Promise<void> {
  await Promise.all(
    tools.map(async (tool) => {
      const path = await toolPath(tool);
      if (path !== which(tool)) process.env.PATH = `${dirname(path)}${delimiter}${process.env.PATH}`;
    }),
  );
}

/** Where a tool is: on PATH if that version fits, else in the cache, filled from conda-forge or else by its maker. */
export async function toolPath(tool: Tool, pin: Pin = pins[tool]): Promise<string> {
  const installed = which(tool);
  if (installed && (await fits(installed, pin))) return installed;
  const fromConda = conda() && process.env.HOLDFAST_TOOLS_FROM !== "makers";
  const prefix = await (fromConda ? condaPrefix(pin.condaPackage, pin.version) : makersPrefix(tool, pin));
  return join(prefix, "bin", tool);
}

export function which(program: string): string | undefined {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((dir) => join(dir, program))
    .find(isExecutable);
}

/** A conda-forge package, installed with what it depends on in a prefix of its own. */
export function condaPrefix(name: string, version: string): Promise<string> {
  return cached(`conda-${name}-${version}`, async (prefix) => {
    const installer = conda();
    if (!installer) throw new Error(`${name} ${version} comes from conda-forge: install micromamba, mamba or conda`);
    console.error(`Getting ${name} ${version} from conda-forge`);
    const from = ["--override-channels", "--channel", "conda-forge"];
    await run(installer, ["create", "--yes", "--quiet", "--prefix", prefix, ...from, `${name}=${version}`]).catch(
      (error: unknown) => {
        throw new Error(`${messageOf(error)}\nSet HOLDFAST_TOOLS_FROM=makers to use its maker's release instead.`);
      },
    );
  });
}

function makersPrefix(tool: Tool, pin: Pin): Promise<string> {
  return cached(`${tool}-${pin.version}`, async (prefix) => {
    const release = pin.download({ os: process.platform, arch: process.arch.replace("x64", "amd64") });
    console.error(`Getting ${release.url}`);
    await mkdir(join(prefix, "bin"), { recursive: true });
    await download(release, join(prefix, "bin", tool));
  });
}

function conda(): string | undefined {
  return which("micromamba") ?? which("mamba") ?? which("conda");
}

async function fits(program: string, pin: Pin): Promise<boolean> {
  const result = await attempt(program, pin.versionArgs).catch(() => undefined);
  const version = /\d+\.\d+\.\d+/.exec(`${result?.stdout}${result?.stderr}`)?.[0];
  return result?.status === 0 && version !== undefined && semver.satisfies(version, pin.fits);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
