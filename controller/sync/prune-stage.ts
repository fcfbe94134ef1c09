import { mapConcurrently } from "#shared/async.ts";
import { formatDuration } from "#shared/duration.ts";
import { nameOf } from "#shared/kube/object.ts";
import { counted, listSome } from "#shared/text.ts";
import { subjectOf } from "./gate.ts";
import { holdsUp } from "./health.ts";
import type { Entry, RecordedFailure, Run } from "./ledger.ts";
import { leftoversOf, release, remove, skippedOf } from "./prune.ts";
import { soundsCrowded } from "./refusals.ts";
import type { Progress } from "./run.ts";
import { type Session, width } from "./session.ts";
import { failureOf, mayResume } from "./setbacks.ts";

// When a run prunes, and what it says of that. `prune.ts` deals with the objects.

/** Says so when an object that is due to be pruned may be what stands in its successor's way. */
export async function pruneBlocked(
  session: Session,
  run: Run,
  due: readonly Entry[],
  failure: RecordedFailure | undefined,
): Promise<RecordedFailure | undefined> {
  const cure = `\`holdfast sync ${subjectOf(session.owner)} --prune-first\``;
  const advice = `Not pruned yet: ${listSome(due.map(nameOf))}. If that is what stands in the way, run ${cure}`;
  const blocked = (cause: string) => ({ reason: "PruneBlocked", message: `${cause}. ${advice}` });
  if (failure) return soundsCrowded(failure.message) ? { ...failure, ...blocked(failure.message) } : undefined;
  const settling = run.modules.find((module) => module.settling);
  if (!settling) return undefined;
  const unproven = session.ledger.inventory.filter((entry) => entry.unproven && !entry.leftover && !entry.hook);
  const healths = await mapConcurrently(unproven, width, (entry) => session.live.health(entry));
  const leftMs = settling.since + session.policy.timeoutMs - Date.now();
  if (leftMs <= 0) {
    return {
      ...blocked(`waited ${formatDuration(session.policy.timeoutMs)} for ${settling.waitingFor}`),
      overdue: true,
    };
  }
  session.recheckIn(leftMs);
  const crowded = healths.some((health) => holdsUp(health) && health.crowded);
  return crowded ? { ...blocked(`waiting for ${settling.waitingFor}`), overdue: true, passing: true } : undefined;
}

export function prunes({ policy }: Session, run: Run): boolean {
  return policy.prune && run.mayPrune === true;
}

/** Returns `undefined` once it is complete. */
export async function prune(
  session: Session,
  run: Run,
  impatient: boolean,
  wait: "always" | "between",
): Promise<Progress | undefined> {
  const { policy } = session;
  const attempt = (run.prune ??= { since: Date.now(), tries: 0 });
  if (!mayResume(session, attempt, impatient)) return { settled: false, failure: attempt.failure };
  try {
    if (run.recorded) await releaseSkipped(session, run);
    const leftovers = await leftoversOf(session, run);
    if (leftovers.length === 0) return undefined;
    run.wrote = true;
    await session.journal.save();
    if (!prunes(session, run)) return await releaseKept(session, leftovers).then(() => undefined);
    const leftMs = attempt.since + policy.timeoutMs - Date.now();
    const { deleted, kept, waitingFor } = await remove(session, leftovers, leftMs > 0 ? wait : "never");
    if (deleted.length > 0)
      session.event(
        "Normal",
        "Pruned",
        `pruned ${counted(deleted.length, "object")}: ${listSome(deleted.map(nameOf))}`,
      );
    noteKept(session, kept);
    attempt.failure = undefined;
    if (waitingFor) session.recheckIn(leftMs);
    return waitingFor ? { settled: false, waitingFor } : undefined;
  } catch (error) {
    attempt.failure = failureOf(session, attempt, error);
    mayResume(session, attempt, false);
    return { settled: false, failure: attempt.failure };
  }
}

/** With prune off, leftovers stay ours, except those marked to be kept: that is how one is handed over. */
async function releaseKept(session: Session, leftovers: readonly Entry[]): Promise<void> {
  const seen = await mapConcurrently(leftovers, width, (entry) => session.live.observe(entry));
  const marked = leftovers.flatMap((entry, index) =>
    seen[index]?.keep?.asked ? [{ entry, why: seen[index].keep.why }] : [],
  );
  await release(
    session,
    marked.map(({ entry }) => entry),
  );
  noteKept(
    session,
    marked.map(({ entry, why }) => `${nameOf(entry)} was kept: ${why}`),
  );
}

/** The source still names these, so they are not deleted. But it no longer says what they are to hold. */
async function releaseSkipped(session: Session, run: Run): Promise<void> {
  const skipped = await skippedOf(session, run);
  await release(session, skipped);
  const why = "it is now marked Skip, or as a hook that this sync does not run";
  noteKept(
    session,
    skipped.filter(({ uid }) => uid).map((entry) => `${nameOf(entry)} was kept: ${why}`),
  );
}

function noteKept(session: Session, kept: readonly string[]): void {
  if (kept.length === 0) return;
  session.ledger.notices.push(...kept.slice(0, 20));
  session.event("Normal", "Kept", listSome(kept, "; "));
}
