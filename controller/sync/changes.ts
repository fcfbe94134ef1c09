import type { ObjectChange } from "#shared/api/deployable.ts";
import { mapConcurrently } from "#shared/async.ts";
import { hashOf } from "#shared/json.ts";
import { type KubeObject, refOf } from "#shared/kube/object.ts";
import type { Drift } from "./drift.ts";
import { type Entry, objectHashOf, type Snapshot } from "./ledger.ts";
import { previewApply, previewPrune } from "./preview.ts";
import { leftoversOf } from "./prune.ts";
import { type Session, width } from "./session.ts";
import { isHook } from "./steps.ts";
import { hashIntent, isAsApplied } from "./write.ts";

/** What a sync would change in a cluster that has the newest render: drift and leftovers. */
export async function standingChanges(session: Session, drifts: readonly Drift[]): Promise<ObjectChange[]> {
  const repairs = drifts.map(({ entry: { apiVersion, kind, namespace, name }, fields, message }): ObjectChange => {
    const action = fields ? "Update" : "Create";
    return { apiVersion, kind, namespace, name, action, fields, message: fields?.length === 0 ? message : undefined };
  });
  return [
    ...repairs,
    ...(await prunes(
      session,
      session.ledger.inventory.filter((entry) => entry.leftover),
    )),
  ];
}

/** What applying a render would change. It is worked out again only when the render or a live object has changed. */
export async function pendingChanges(session: Session, snapshot: Snapshot): Promise<ObjectChange[]> {
  const { memory, ledger, policy } = session;
  const seen = await mapConcurrently(ledger.inventory, width, (entry) => session.live.observe(entry));
  const of = hashOf([objectHashOf(snapshot), policy, seen.map(({ fingerprint }) => fingerprint ?? "")]);
  if (memory.preview?.of !== of) {
    const leftovers = await leftoversOf(session, snapshot);
    memory.preview = { of, changes: [...(await applies(session, snapshot)), ...(await prunes(session, leftovers))] };
  }
  return memory.preview.changes;
}

async function applies(session: Session, { cluster, modules }: Snapshot): Promise<ObjectChange[]> {
  const client = await session.client(cluster);
  const changes: (ObjectChange | undefined)[] = [];
  for (const module of modules) {
    if (!module.set || module.suspended) continue;
    const { objects, ignore } = await session.desired(cluster, module.set, module);
    const preview = async (intent: KubeObject) => {
      const entry = session.entry(cluster, refOf(intent));
      if (entry?.hash === hashIntent(intent) && isAsApplied(entry, await session.live.observe(entry))) return undefined;
      const options = { owner: session.owner, adopt: session.policy.adopt, ignore };
      return previewApply(client, intent, (ref) => session.live.object(cluster, ref), options);
    };
    changes.push(
      ...(await mapConcurrently(
        objects.filter((object) => !isHook(object)),
        width,
        preview,
      )),
    );
  }
  return changes.filter((change) => change !== undefined);
}

async function prunes(session: Session, leftovers: readonly Entry[]): Promise<ObjectChange[]> {
  const changes = await mapConcurrently(leftovers, width, async (entry) => {
    const { owner, keep } = await session.live.observe(entry);
    return owner === session.owner ? [previewPrune(entry, keep, session.policy.prune)] : [];
  });
  return changes.flat();
}
