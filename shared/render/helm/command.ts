import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { KubeClient } from "../../kube/client.ts";
import { ExitError } from "../../process.ts";
import { writeFiles } from "../../scratch.ts";
import { toYaml } from "../../yaml/write.ts";
import { runRenderer } from "../program.ts";

/** A scratch folder with the chart in `chart/`, and what every run of Helm on it has in common. */
export interface Workspace {
  dir: string;
  releaseName: string;
  flags: string[];
  signal: AbortSignal;
}

/** Helm stopped after it had rendered, over objects that it could not find in the cluster. */
const afterRender = /unable to build kubernetes objects|unable to continue with install/i;

/** A post-renderer that keeps what it is given, and hands Helm back a hook, which Helm does not look for in the cluster. */
const capture = `const fs = require("node:fs");
fs.writeFileSync(process.argv[2], fs.readFileSync(0));
console.log('{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"captured","annotations":{"helm.sh/hook":"test"}}}');
`;

/** `helm template` with no cluster: `lookup` finds nothing. */
export function templateOffline(workspace: Workspace, flags: readonly string[] = []): Promise<string> {
  return template(workspace, flags);
}

/** `helm template` with the real `lookup` and `.Capabilities`, as the client's user. It writes nothing. */
export async function templateOnline(workspace: Workspace, cluster: KubeClient): Promise<string> {
  await writeFiles(workspace.dir, [["kubeconfig", JSON.stringify(await cluster.kubeconfig())]]);
  const flags = ["--kubeconfig=kubeconfig", "--dry-run=server", "--take-ownership", "--disable-openapi-validation"];
  try {
    return await template(workspace, flags, cluster.connection.origin);
  } catch (error) {
    if (!(error instanceof ExitError && afterRender.test(error.stderr))) throw error;
    return templateCaptured(workspace, flags, cluster.connection.origin);
  }
}

/**
 * For a chart with objects whose kind is not served yet. Rendering it offline would lose `lookup`, and with it every
 * password that the chart keeps; so we take the objects from Helm before it checks them.
 */
async function templateCaptured(workspace: Workspace, flags: readonly string[], peer: string): Promise<string> {
  const [script, captured] = [join(workspace.dir, "capture.cjs"), join(workspace.dir, "captured.yaml")];
  const plugin = {
    apiVersion: "v1",
    name: "capture",
    version: "1.0.0",
    type: "postrenderer/v1",
    runtime: "subprocess",
    runtimeConfig: { platformCommand: [{ command: process.execPath, args: [script, captured] }] },
  };
  await writeFiles(
    workspace.dir,
    Object.entries({ "capture.cjs": capture, "plugins/capture/plugin.yaml": toYaml(plugin) }),
  );
  const crds = await template(workspace, [...flags, "--post-renderer=capture", "--no-hooks"], peer);
  const documents = (await readFile(captured, "utf8")).split(/^---\n/m);
  return crds + documents.map(withSourceComment).join("");
}

/** A post-renderer is told a document's template by an annotation, where `helm template` prints a comment. */
function withSourceComment(document: string): string {
  const [, name = "chart"] = /postrenderer\.helm\.sh\/postrender-filename: '([^']*)'/.exec(document) ?? [];
  return `---\n# Source: ${name}\n${document}`;
}

function template(
  { dir, releaseName, flags, signal }: Workspace,
  more: readonly string[],
  peer?: string,
): Promise<string> {
  const args = ["template", "--include-crds", ...flags, ...more, "--", releaseName, "./chart"];
  const env = { HOME: dir, TMPDIR: dir, HELM_PLUGINS: join(dir, "plugins") };
  return runRenderer("helm", args, { cwd: dir, env, peer, signal });
}
