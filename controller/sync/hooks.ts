import { mapConcurrently } from "#shared/async.ts";
import type { Entry, ModuleRun } from "./ledger.ts";
import { remove } from "./prune.ts";
import { type Session, width } from "./session.ts";

/** Deletes finished hooks as their policies ask, once their rollout is over: a later hook may need an earlier one. */
export async function cleanUpHooks(session: Session): Promise<void> {
  const { inventory, run, installed } = session.ledger;
  const busy = new Set(run?.modules.filter(mayStillRunHooks).map(({ name }) => name));
  const hooks = inventory.filter((entry) => entry.hook && !busy.has(entry.module));
  const currentSets = new Set([...installed, ...(run?.modules ?? [])].map(({ set }) => set));
  const isDue = async (entry: Entry) => {
    const { uid, health, keep } = await session.live.observe(entry);
    if (!uid) return true;
    if (keep) return false;
    // Only a task is dropped with its render. A Secret that an install hook made may still be in use.
    const outdated = ["Job", "Pod"].includes(entry.kind) && !currentSets.has(entry.set);
    if (health.status === "Healthy") return outdated || entry.hook?.deleteOnSuccess;
    return health.final && (outdated || entry.hook?.deleteOnFailure);
  };
  const due = await mapConcurrently(hooks, width, isDue);
  if (!due.some(Boolean)) return;
  // Saved first, so that a restart does not find the hook gone and its step unfinished.
  await session.journal.save();
  await remove(
    session,
    hooks.filter((_, index) => due[index]),
    "never",
  );
}

function mayStillRunHooks({ done, failure }: ModuleRun): boolean {
  if (done) return false;
  return !failure || Boolean(failure.overdue) || (failure.retryAt !== undefined && !failure.startOver);
}
