/** `tsx hack/tools/copy.ts FOLDER TOOL…` puts pinned tools in a folder. The Dockerfile gets its renderers this way. */
import { copyFile, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { toolPath } from "./index.ts";
import { pins, type Tool } from "./pins.ts";

const [folder, ...tools] = process.argv.slice(2);
if (!folder || !tools.every((name): name is Tool => name in pins)) {
  throw new Error(`give a folder, then some of: ${Object.keys(pins).join(", ")}`);
}
await mkdir(folder, { recursive: true });
for (const tool of tools) await copyFile(await toolPath(tool), join(folder, tool));
