import type { IgnoreDifference } from "#shared/api/app.ts";
import type { ObjectChange } from "#shared/api/deployable.ts";
import { annotations } from "#shared/api/names.ts";
import { mapConcurrently } from "#shared/async.ts";
import type { KubeClient } from "#shared/kube/client.ts";
import { isApiError, UnknownKindError } from "#shared/kube/errors.ts";
import { idOf, type KubeObject, type ObjectRef, refOf } from "#shared/kube/object.ts";
import { ownershipConflict } from "./adopt.ts";
import { fieldChanges } from "./diff.ts";
import { autoscalerRules, yielding } from "./ignore.ts";
import { intentOf, ownerOf, placeIn } from "./intent.ts";
import { type Keep, reasonToKeep } from "./keep.ts";
import { isImmutableChange, refusalOf } from "./refusals.ts";
import { width } from "./session.ts";
import { isHook } from "./steps.ts";
import { mayRecreate } from "./write.ts";

/** The one message of an update that is not a refusal. */
export const recreation = "it is deleted and made anew";

export interface PreviewOptions {
  /** The owner's mark: `Kind namespace/name`. */
  owner: string;
  adopt: boolean;
  ignore: readonly IgnoreDifference[];
}

export interface RenderPreviewOptions extends PreviewOptions {
  /** For objects that name none. */
  namespace: string;
  /** What is managed now. */
  inventory: readonly ObjectRef[];
  prune: boolean;
}

/** What syncing these rendered objects would change and prune. It needs no records, and writes nothing. */
export async function previewRender(
  client: KubeClient,
  objects: readonly KubeObject[],
  options: RenderPreviewOptions,
): Promise<ObjectChange[]> {
  const placed = await placeIn(client, objects, options.namespace);
  const intents = placed.filter((object) => !isHook(object)).map((object) => intentOf(object, options.owner));
  const ignore = [...options.ignore, ...autoscalerRules(intents)];
  const read = (ref: ObjectRef) =>
    client.get(ref).catch((error: unknown) => (error instanceof UnknownKindError ? undefined : Promise.reject(error)));
  const applies = await mapConcurrently(intents, width, (intent) =>
    previewApply(client, intent, read, { ...options, ignore }),
  );
  const wanted = new Set(placed.map((object) => idOf(refOf(object))));
  const leftovers = options.inventory.filter((ref) => !wanted.has(idOf(ref)));
  const prunes = await mapConcurrently(leftovers, width, async (ref) => {
    const live = await read(ref);
    return live && ownerOf(live) === options.owner ? previewPrune(ref, reasonToKeep(live), options.prune) : undefined;
  });
  return [...applies, ...prunes].filter((change) => change !== undefined);
}

export async function previewApply(
  client: KubeClient,
  intent: KubeObject,
  read: (ref: ObjectRef) => Promise<KubeObject | undefined>,
  options: PreviewOptions,
): Promise<ObjectChange | undefined> {
  const ref = refOf(intent);
  let live: KubeObject | undefined;
  try {
    live = await read(ref);
  } catch (error) {
    return { ...ref, action: "Update", message: refusalOf(intent, error).message };
  }
  if (!live) return { ...ref, action: "Create" };
  if (intent.metadata.annotations?.[annotations.ifAbsent] === "true" && ownerOf(live) !== options.owner)
    return undefined;
  const { fields, message } = await previewUpdate(client, intent, live, options);
  // If it has gone since our read, what was refused is a creation, as in a namespace that is being emptied.
  if (message && !(await client.get(ref).catch(() => live))) return { ...ref, action: "Create" };
  return fields?.length || message ? { ...ref, action: "Update", fields, message } : undefined;
}

/** By a dry run, so that defaults, quantities and mutating webhooks make no false difference. */
export async function previewUpdate(
  client: KubeClient,
  intent: KubeObject,
  live: KubeObject,
  { owner, adopt, ignore }: PreviewOptions,
): Promise<Pick<ObjectChange, "fields" | "message">> {
  const conflict = ownershipConflict(live, owner, adopt);
  if (conflict) return { message: conflict.message };
  const body = yielding(intent, live, ignore);
  // Without the precondition, somebody's write since our read would show up as our change.
  const metadata = { ...body.metadata, resourceVersion: live.metadata.resourceVersion };
  try {
    return { fields: fieldChanges(live, await client.apply({ ...body, metadata }, { dryRun: true })) };
  } catch (error) {
    if (isImmutableChange(error) && mayRecreate(intent)) return { message: recreation };
    const newer = isApiError(error, 409) ? await client.get(refOf(live)) : undefined;
    const moved = newer && newer.metadata.resourceVersion !== live.metadata.resourceVersion;
    return moved
      ? previewUpdate(client, intent, newer, { owner, adopt, ignore })
      : { message: refusalOf(intent, error).message };
  }
}

export function previewPrune(
  { apiVersion, kind, namespace, name }: ObjectRef,
  keep: Keep | undefined,
  prune: boolean,
): ObjectChange {
  const message = keep?.why ?? (prune ? undefined : "prune is off");
  return { apiVersion, kind, namespace, name, action: message ? "Keep" : "Prune", message };
}
