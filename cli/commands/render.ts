import { type Command, Option } from "commander";
import { asFailure, Failure } from "#shared/failure.ts";
import { groupKindOf, type KubeObject, nameOf, refOf } from "#shared/kube/object.ts";
import type { Rendered } from "#shared/render/rendered.ts";
import { namespaceFlag, withInsecureFlags } from "#shared/service/flags.ts";
import { toYamlStream } from "#shared/yaml/write.ts";
import { readInput } from "../input.ts";
import { print, printable } from "../output.ts";
import { renderApp } from "./render/app.ts";
import type { Offline, RenderFlags, Renderer } from "./render/offline.ts";

/** By `Kind.group`. */
const renderers: Record<string, Renderer> = {
  "App.cd.wardn.space": renderApp,
};

export function addRender(program: Command): void {
  withInsecureFlags(program.command("render"))
    .description("print the objects that a resource would apply; needs no cluster")
    .requiredOption("-f, --filename <paths...>", "files or folders with the resources and what they use; - for stdin")
    .option("--source <dir>", "a checkout that stands in for the repository's root (default: fetch it)")
    .option("--package <file>", "an archive that stands in for the package or the chart (default: fetch it)")
    .option("-n, --namespace <name>", "for resources that name none", namespaceFlag, "default")
    .addOption(new Option("-o, --output <format>", "the output format").choices(["yaml", "json"]).default("yaml"))
    .action(render);
}

async function render(flags: RenderFlags & { filename: string[]; output: "yaml" | "json" }): Promise<void> {
  const signal = untilInterrupted();
  const { objects: inputs, warnings } = await readInput(flags.filename, signal);
  warnings.forEach(warn);
  const resources = inputs.filter((object) => Object.hasOwn(renderers, groupKindOf(object)));
  if (resources.length === 0) {
    const kinds = Object.keys(renderers).map((name) => name.split(".")[0]);
    throw new Failure(
      "NothingToRender",
      `${flags.filename.join(", ")} holds nothing to render: no ${kinds.join(", no ")}`,
    );
  }
  const items: KubeObject[] = [];
  for (const resource of resources) {
    const rendered = await renderOffline(resource, { ...flags, inputs, signal });
    for (const warning of rendered.warnings)
      warn(resources.length > 1 ? `${nameOf(refOf(resource))}: ${warning}` : warning);
    items.push(...rendered.objects);
  }
  if (flags.output === "yaml") process.stdout.write(toYamlStream(items));
  else print(flags, { apiVersion: "v1", kind: "List", items }, () => []);
}

/** What one resource would apply, with every object in its namespace. An error names the resource. */
export async function renderOffline(resource: KubeObject, offline: Offline): Promise<Rendered> {
  const name = nameOf(refOf(resource));
  const renderer = renderers[groupKindOf(resource)];
  if (!renderer) throw new Failure("NothingToRender", `${name} is not a kind that Holdfast deploys`);
  return renderer(resource, offline).catch((error: unknown) => {
    const { reason, message } = asFailure(error, "RenderFailed");
    throw new Failure(reason, message.startsWith(name) ? message : `${name}: ${message}`, { cause: error });
  });
}

function warn(message: string): void {
  console.error(`warning: ${printable(message)}`);
}

/** git, helm and kustomize run in process groups of their own, which Ctrl-C does not reach. */
function untilInterrupted(): AbortSignal {
  const interrupt = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => interrupt.abort(new Error("interrupted")));
  return interrupt.signal;
}
