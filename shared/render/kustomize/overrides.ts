import { dig, isRecord, type JsonObject } from "../../json.ts";
import { invalid } from "../limits.ts";

export interface KustomizeOverrides {
  images?: readonly string[];
  namePrefix?: string;
  components?: readonly string[];
}

export interface ImageOverride {
  name: string;
  newName?: string;
  newTag?: string;
  digest?: string;
}

/** `name[:tag][@digest]`, where a colon before the last slash belongs to the registry's port. */
const imageForm = /^((?:[^\s@=]*\/)?[^\s:@/=]*)(?::([^\s:@/=]+))?(?:@(\*|\w+:\w+))?$/;

/** Reads `name=tag`, and what `kustomize edit set image` takes: `[name=]image[:tag][@digest]`, with `*` for "as it is". */
export function parseImageOverride(entry: string): ImageOverride {
  const [left = "", right, ...rest] = entry.trim().split("=");
  if (left && right && rest.length === 0 && /^\w[\w.-]*$/.test(right)) return { name: left, newTag: right };
  const [, image, newTag, digest] = imageForm.exec(right ?? left) ?? [];
  const name = right === undefined ? image : left;
  const override = Object.entries({ newName: right && image, newTag, digest }).filter(
    ([, part]) => part && part !== "*",
  );
  if (!name || rest.length > 0 || override.length === 0) {
    const forms = "name=tag, name:tag, name@digest or name=image[:tag][@digest]";
    throw invalid(`kustomize.images: ${JSON.stringify(entry)} is none of ${forms}`);
  }
  return { name, ...Object.fromEntries(override) };
}

/** The kustomization with an App's overrides laid over it. */
export function withOverrides(kustomization: JsonObject, overrides: KustomizeOverrides): JsonObject {
  const { images = [], namePrefix, components = [] } = overrides;
  const result = { ...kustomization };
  if (namePrefix) result.namePrefix = [namePrefix, result.namePrefix].join("");
  if (components.length > 0) result.components = [...new Set([...listOf(result.components), ...components])];
  if (images.length > 0) result.images = images.map(parseImageOverride).reduce(withImage, listOf(result.images));
  return result;
}

/** An entry for the same image is amended, since it may rename the image before a later entry could match it. */
function withImage(entries: unknown[], override: ImageOverride): unknown[] {
  if (!entries.some((entry) => dig(entry, "name") === override.name)) return [...entries, override];
  const replaced =
    override.newTag || override.digest ? { newTag: undefined, digest: undefined, tagSuffix: undefined } : {};
  return entries.map((entry) =>
    isRecord(entry) && entry.name === override.name ? { ...entry, ...replaced, ...override } : entry,
  );
}

function listOf(value: unknown): unknown[] {
  return value === undefined || value === null ? [] : [value].flat();
}
