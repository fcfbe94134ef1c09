import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** A path in this checkout. */
export function inProject(...path: string[]): string {
  return join(fileURLToPath(new URL("..", import.meta.url)), ...path);
}

/** Outside the checkout, so that every clone shares one copy of each tool. */
export function cacheDir(): string {
  return (
    process.env.HOLDFAST_TOOLS_DIR ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "holdfast-tools")
  );
}
