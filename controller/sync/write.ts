import { annotations } from "#shared/api/names.ts";
import type { Failure } from "#shared/failure.ts";
import { dig, hashOf } from "#shared/json.ts";
import type { KubeClient } from "#shared/kube/client.ts";
import { isApiError } from "#shared/kube/errors.ts";
import { type KubeObject, refOf } from "#shared/kube/object.ts";
import { absorbPredecessors, hasPredecessor, ownershipConflict } from "./adopt.ts";
import { yielding } from "./ignore.ts";
import { ownerOf } from "./intent.ts";
import { isKeptKind } from "./keep.ts";
import type { Entry } from "./ledger.ts";
import { isExpired, type Observation } from "./live.ts";
import { isImmutableChange, refusalOf } from "./refusals.ts";
import type { Desired, Session } from "./session.ts";
import { isHook } from "./steps.ts";

/** One object on its way to the cluster. */
export interface Write {
  intent: KubeObject;
  hash: string;
  /** The intent with others' fields yielded, and with a precondition that fails if the object changed hands. */
  body: KubeObject;
  exists: boolean;
  /** A live object that we are taking over. */
  adopting?: KubeObject;
  /** The UID to delete first, because the object cannot be changed in place. */
  replacing?: string;
  /** It is being deleted, and can be made anew only when it is gone. */
  terminating?: boolean;
}

/** No object has this version, so an apply that names it can only create. */
const onlyIfAbsent = "1";

export function hashIntent(intent: KubeObject): string {
  return hashOf(intent).slice(0, 20);
}

/** What it takes to make the cluster hold this object, or `undefined` if it already does. */
export async function planWrite(session: Session, desired: Desired, intent: KubeObject): Promise<Write | undefined> {
  const { cluster } = desired;
  const ref = refOf(intent);
  const hash = hashIntent(intent);
  const entry = session.entry(cluster, ref);
  const seen = entry?.uid ? await session.live.observe(entry) : undefined;
  if (entry && seen && entry.hash === hash && isAsApplied(entry, seen)) return undefined;
  // An object that nobody has touched needs no reading first, unless it has fields to yield.
  const untouched = seen?.owner === session.owner && seen.fingerprint === entry?.fingerprint && !seen.terminating;
  const yields = seen?.autoscaled || desired.ignore.some(({ kind }) => kind === intent.kind || kind === "*");
  if (untouched && !isHook(intent) && !yields) {
    return { intent, hash, exists: true, body: withPrecondition(intent, { uid: seen.uid }) };
  }
  const live = await session.live.object(cluster, ref);
  if (!live) return { intent, hash, exists: false, body: withPrecondition(intent, { resourceVersion: onlyIfAbsent }) };
  const conflict = ownershipConflict(live, session.owner, session.policy.adopt);
  // An object of ours that lost its mark is still ours.
  const ours = ownerOf(live) === session.owner || (ownerOf(live) === undefined && entry?.uid === live.metadata.uid);
  if (!ours && intent.metadata.annotations?.[annotations.ifAbsent] === "true") return undefined;
  if (conflict && !ours) throw conflict;
  const { uid, resourceVersion, deletionTimestamp } = live.metadata;
  const body = yielding(intent, live, desired.ignore);
  return {
    intent,
    hash,
    exists: true,
    body: withPrecondition(body, ours && body === intent ? { uid } : { resourceVersion }),
    adopting: ours ? undefined : live,
    replacing: isEarlierHook(intent, live) ? uid : undefined,
    terminating: deletionTimestamp !== undefined,
  };
}

/** Asks the API server what it would say, and returns its refusal. */
export async function dryRun(session: Session, cluster: string, write: Write): Promise<Failure | undefined> {
  if (write.terminating) return undefined;
  const client = await session.client(cluster);
  try {
    const result = await client.apply(write.body, { dryRun: true });
    if (staysHeadless(write.intent, result) && mayRecreate(write.intent)) write.replacing = result.metadata.uid;
    return undefined;
  } catch (error) {
    if (isImmutableChange(error) && (write.replacing || mayRecreate(write.intent))) {
      write.replacing ??= (await session.live.object(cluster, refOf(write.intent)))?.metadata.uid;
      return undefined;
    }
    // A predecessor's fields can clash with ours, as `value` does with `valueFrom`.
    if (isApiError(error, 422) && (await absorb(client, write))) return dryRun(session, cluster, write);
    return refusalOf(write.intent, error);
  }
}

/** Returns the object as applied, or `undefined` while the one it replaces is still terminating. */
export async function send(session: Session, cluster: string, write: Write): Promise<KubeObject | undefined> {
  const client = await session.client(cluster);
  const ref = refOf(write.intent);
  try {
    if (write.terminating) return undefined;
    if (write.replacing) {
      await client.delete(ref, { uid: write.replacing });
      if (await session.live.read(cluster, ref)) return undefined;
      return await client.apply(withPrecondition(write.intent, { resourceVersion: onlyIfAbsent }));
    }
    await absorb(client, write);
    return await client.apply(write.body);
  } catch (error) {
    throw refusalOf(write.intent, error);
  }
}

/** A Job that will be removed once it has finished. */
export function expires(intent: KubeObject): boolean {
  return intent.kind === "Job" && dig(intent, "spec", "ttlSecondsAfterFinished") !== undefined;
}

/** Whether the live object is known to be as we left it. A hook that has run is not run again for being gone. */
export function isAsApplied(entry: Entry, seen: Observation): boolean {
  if (entry.hook || isExpired(entry, seen)) return true;
  if (seen.uid === undefined || seen.uid !== entry.uid) return false;
  if (seen.fingerprint === entry.fingerprint) return true;
  return seen.drift?.of === driftSubject(entry, seen) && seen.drift.fields.length === 0 && !seen.drift.refusal;
}

/** Names what a drift verdict was about, so that it is asked for again when either side changes. */
export function driftSubject(entry: Entry, seen: Observation): string {
  return `${entry.hash} ${seen.fingerprint}`;
}

async function absorb(client: KubeClient, write: Write): Promise<boolean> {
  if (!write.adopting || !hasPredecessor(write.adopting)) return false;
  write.adopting = await absorbPredecessors(client, write.adopting);
  write.body = withPrecondition(write.body, { resourceVersion: write.adopting.metadata.resourceVersion });
  return true;
}

function isEarlierHook(intent: KubeObject, live: KubeObject): boolean {
  const runOf = ({ metadata }: KubeObject) => metadata.annotations?.[annotations.run];
  return isHook(intent) && runOf(live) !== runOf(intent) && !isKeptKind(intent);
}

export function mayRecreate(intent: KubeObject): boolean {
  return intent.metadata.annotations?.[annotations.recreate] === "true" && !isKeptKind(intent);
}

/** The API server does not refuse to give a headless Service an address: it silently keeps it headless. */
function staysHeadless(intent: KubeObject, result: KubeObject): boolean {
  return intent.kind === "Service" && dig(result, "spec", "clusterIP") === "None" && !dig(intent, "spec", "clusterIP");
}

function withPrecondition(object: KubeObject, precondition: { uid?: string; resourceVersion?: string }): KubeObject {
  return { ...object, metadata: { ...object.metadata, ...precondition } };
}
