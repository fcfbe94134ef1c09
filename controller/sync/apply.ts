import { mapConcurrently } from "#shared/async.ts";
import { Failure } from "#shared/failure.ts";
import { ignoring, isApiError } from "#shared/kube/errors.ts";
import { namespaceKind } from "#shared/kube/kinds.ts";
import { type KubeObject, nameOf, refOf } from "#shared/kube/object.ts";
import { kindDefinedBy } from "#shared/render/place.ts";
import { fingerprintOf } from "./diff.ts";
import type { Entry } from "./ledger.ts";
import { isPrerequisite, ranked, tierOf } from "./order.ts";
import type { ModuleSettings } from "./plan.ts";
import { combined, refusalOf } from "./refusals.ts";
import { type Desired, type Session, width } from "./session.ts";
import { hookCleanup, waveOf } from "./steps.ts";
import { dryRun, expires, planWrite, send, type Write } from "./write.ts";

export interface Batch {
  module: ModuleSettings;
  desired: Desired;
  objects: readonly KubeObject[];
  /** It repairs what a run has applied, and no prune waits on its health. */
  mending?: boolean;
  /** Called before the first write, and before the ledger is saved for it. */
  beforeWrite?(): void;
}

/** Tiers up to this one hold everything that another object's dry run can depend on. */
const lastPrerequisiteTier = 2;
const crdPollMs = 250;

/**
 * Applies objects as one: all are dry-run before any is written, except those that need a prerequisite applied
 * first. Returns what it is waiting for, if it has to be called again.
 */
export async function applyBatch(session: Session, batch: Batch): Promise<string | undefined> {
  const { desired, objects } = batch;
  let writes = await collect(objects, (object) =>
    planWrite(session, desired, object).catch((error: unknown) => Promise.reject(refusalOf(object, error))),
  );
  const namespaces = await missingNamespaces(session, batch, writes);
  for (;;) {
    const unserved = await unservedKind(session, batch, writes);
    if (unserved) return unserved;
    const [prerequisites, deferred] = byPrerequisite(writes, namespaces, (await session.client(desired.cluster)).user);
    const testable = writes.filter((write) => !deferred.has(write));
    await collect(testable, async (write) => {
      const refusal = await dryRun(session, desired.cluster, write);
      if (refusal) throw refusal;
    });
    const now = deferred.size > 0 ? testable.filter((write) => prerequisites.has(write)) : testable;
    if (deferred.size > 0 && now.length + namespaces.length === 0)
      throw new Error("prerequisites depend on each other");
    await createNamespaces(session, desired.cluster, namespaces.splice(0));
    const waiting = await commit(session, batch, now);
    if (waiting) return waiting;
    if (deferred.size === 0) break;
    writes = writes.filter((write) => !now.includes(write));
  }
  for (const object of objects) {
    const entry = session.entry(desired.cluster, refOf(object));
    if (entry) Object.assign(entry, placeOf(batch, object));
  }
  return undefined;
}

/** Writes the inventory, then the objects. A crash in between leaves nothing untracked. */
async function commit(session: Session, batch: Batch, writes: readonly Write[]): Promise<string | undefined> {
  if (writes.length === 0) return undefined;
  const { cluster } = batch.desired;
  const entered = writes.map((write) => {
    const entry = session.enter(cluster, refOf(write.intent), batch.module.name);
    // Until the write is confirmed, the entry vouches for nothing that it changes.
    if (entry.hash !== write.hash && !batch.mending) Object.assign(entry, { unproven: true, hash: undefined });
    if (!write.exists || write.replacing) entry.uid = undefined;
    return { write, entry };
  });
  batch.beforeWrite?.();
  await session.journal.save();
  for (const tier of ranked(entered, ({ write }) => tierOf(write.intent))) {
    const stuck = await collect(tier, async ({ write, entry }) => {
      const applied = await send(session, cluster, write);
      if (!applied) return write.intent;
      session.live.note(cluster, entry, applied);
      if (session.policy.narrate && !batch.mending) {
        session.event("Normal", write.exists ? "Updated" : "Created", nameOf(refOf(applied)));
      }
      Object.assign(entry, placeOf(batch, write.intent), {
        uid: applied.metadata.uid,
        hash: write.hash,
        fingerprint: fingerprintOf(applied),
        expires: expires(write.intent) || undefined,
        failed: undefined,
      } satisfies Partial<Entry>);
      return undefined;
    });
    if (stuck[0]) {
      session.recheckIn(1000);
      return `${nameOf(refOf(stuck[0]))} to finish terminating`;
    }
  }
  return undefined;
}

function placeOf({ module, desired }: Batch, object: KubeObject): Partial<Entry> {
  const [wave, hook] = [waveOf(object) || undefined, hookCleanup(object)];
  return { apiVersion: object.apiVersion, module: module.name, set: desired.set, wave, hook, leftover: undefined };
}

/** The writes that others depend on, and those others. */
function byPrerequisite(
  writes: readonly Write[],
  newNamespaces: readonly string[],
  user: string | undefined,
): [prerequisites: Set<Write>, deferred: Set<Write>] {
  const candidates = writes.filter(({ intent }) => tierOf(intent) <= lastPrerequisiteTier);
  const [prerequisites, deferred] = [new Set<Write>(), new Set<Write>()];
  for (const write of writes) {
    const needed = candidates.filter((other) => isPrerequisite(other.intent, write.intent, user));
    for (const other of needed) prerequisites.add(other);
    if (needed.length > 0 || newNamespaces.includes(write.intent.metadata.namespace ?? "")) deferred.add(write);
  }
  return [prerequisites, deferred];
}

/** A CRD of ours that is applied takes a moment to be served. */
async function unservedKind(session: Session, batch: Batch, writes: readonly Write[]): Promise<string | undefined> {
  const { cluster, objects } = batch.desired;
  const { discovery } = await session.client(cluster);
  const isApplied = (crd: KubeObject) =>
    session.entry(cluster, refOf(crd))?.unproven && !writes.some(({ intent }) => intent === crd);
  for (const crd of objects.filter((object) => kindDefinedBy(object) && isApplied(object))) {
    const user = writes.find(({ intent }) => isPrerequisite(crd, intent, undefined))?.intent;
    if (!user || (await discovery.servedVersion(user))) continue;
    session.recheckIn(crdPollMs);
    return `the cluster to serve ${kindDefinedBy(crd)}`;
  }
  return undefined;
}

async function missingNamespaces(session: Session, batch: Batch, writes: readonly Write[]): Promise<string[]> {
  if (writes.every((write) => write.exists)) return [];
  const client = await session.client(batch.desired.cluster);
  const isWritten = (name: string) =>
    writes.some(({ intent }) => intent.kind === "Namespace" && intent.metadata.name === name);
  const names = [...new Set(batch.module.createNamespaces)].filter((name) => !isWritten(name));
  // An account with no rights on namespaces can still use one that exists.
  const exists = (name: string) =>
    client.get({ ...namespaceKind, name }).then(Boolean, (error: unknown) => ignoring(403)(error) ?? true);
  const found = await Promise.all(names.map(exists));
  return names.filter((_, index) => !found[index]);
}

async function createNamespaces(session: Session, cluster: string, names: readonly string[]): Promise<void> {
  const client = await session.client(cluster);
  for (const name of names) {
    const namespace = { ...namespaceKind, metadata: { name } };
    await client.create(namespace).catch((error: unknown) => {
      if (!isApiError(error, 409)) throw refusalOf(namespace, error);
    });
  }
}

/** Does the work for every item, keeps what is defined, and throws all refusals as one. */
async function collect<T extends object, U>(
  items: readonly T[],
  work: (item: T) => Promise<U | undefined>,
): Promise<U[]> {
  const refusals: Failure[] = [];
  const results = await mapConcurrently(items, width, (item) =>
    work(item).catch((error: unknown) => {
      if (!(error instanceof Failure)) throw error;
      refusals.push(error);
      return undefined;
    }),
  );
  const refusal = combined(refusals.sort((a, b) => a.message.localeCompare(b.message)));
  if (refusal) throw refusal;
  return results.filter((result) => result !== undefined);
}
