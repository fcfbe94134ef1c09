import { mapConcurrently } from "#shared/async.ts";
import { formatDuration } from "#shared/duration.ts";
import { sameJson } from "#shared/json.ts";
import { nameOf } from "#shared/kube/object.ts";
import { counted, listSome } from "#shared/text.ts";
import { subjectOf } from "./gate.ts";
import { holdsUp } from "./health.ts";
import {
  type Entry,
  installedModule,
  isRendered,
  type Ledger,
  type ModuleRun,
  objectHashOf,
  type RecordedFailure,
  type RecordedModule,
  type Request,
  type Run,
  recordedPart,
  type Snapshot,
} from "./ledger.ts";
import { deletable, leftoversOf, release, remove, skippedOf } from "./prune.ts";
import { soundsCrowded } from "./refusals.ts";
import { newRunId, rollOut } from "./rollout.ts";
import { type Session, width } from "./session.ts";
import { failureOf, handleFailure, mayResume, startOver } from "./setbacks.ts";

const keptRevisions = 10;

/** Where a run stands after a pass. */
export interface Progress {
  /** All is applied, and nothing is left to do but see it healthy. */
  settled: boolean;
  waitingFor?: string;
  failure?: RecordedFailure;
}

/** A run of a snapshot. It supersedes the one under way, whose progress it keeps for modules that are unchanged. */
export function newRun(ledger: Ledger, snapshot: Snapshot, request: Request | undefined): Run {
  const { kind, triggeredBy, overrideFreeze } = request?.operation ?? {};
  const wanted = request?.releases?.kind ?? kind;
  const pruneFirst = request?.operation.pruneFirst || request?.releases?.pruneFirst;
  const earlier = ledger.run?.cluster === snapshot.cluster ? ledger.run.modules : [];
  const moved = (ledger.run ?? ledger.history[0] ?? snapshot).cluster !== snapshot.cluster;
  const afresh = (wanted === "Sync" || wanted === "Deploy" || wanted === "Rollback") && !request?.started;
  const moduleRun = (module: RecordedModule): ModuleRun => {
    const settings = { ...recordedPart(module), takeover: module.takeover };
    const underWay = earlier.find(
      ({ name, set, suspended }) => name === module.name && set === module.set && !suspended,
    );
    const installed = moved ? undefined : installedModule(ledger, module.name);
    const unchanged = installed?.ready === true && installed.set === module.set;
    // A hook that failed on the first install has installed nothing, so the event is still the install.
    const change = kind === "Rollback" ? "rollback" : installed || module.takeover ? "upgrade" : "install";
    if (underWay && !afresh && !module.suspended) return withSettings(underWay, module);
    const done = module.suspended || (unchanged && !afresh);
    const event = unchanged ? "resync" : change;
    return { ...settings, id: newRunId(), event, step: 0, since: Date.now(), tries: 0, done, applied: done };
  };
  return {
    revision: snapshot.revision,
    cluster: snapshot.cluster,
    modules: snapshot.modules.map(moduleRun),
    objectHash: objectHashOf(snapshot),
    operation: kind && { kind, triggeredBy },
    pruneFirst,
    overrideFreeze: kind === "Rollback" ? overrideFreeze : undefined,
    wrote: ledger.run?.wrote,
  };
}

/** A module under way with the plan's newest settings. A failure under other settings earns it a fresh try at once. */
export function withSettings(underWay: ModuleRun, module: RecordedModule): ModuleRun {
  const [settings, { failure }] = [recordedPart(module), underWay];
  const isNew = !sameJson({ ...recordedPart(underWay), key: settings.key }, settings);
  const retry = isNew && failure && { failure: { ...failure, retryAt: Date.now() }, retries: 0 };
  return { ...underWay, ...settings, takeover: module.takeover, ...retry };
}

/** Takes the run as far as it can go now. `impatient` skips a backoff. A run that ends leaves the ledger. */
export async function advance(session: Session, run: Run, impatient: boolean): Promise<Progress> {
  if (run.pruneFirst && isRendered(run)) {
    const progress = await prune(session, run, impatient, "always");
    if (progress) return progress;
    Object.assign(run, { pruneFirst: undefined, prune: undefined });
  }
  await advanceModules(session, run, impatient);
  if (!run.recorded && run.modules.every((module) => module.applied)) await recordRevision(session, run);
  if (run.modules.some((module) => !module.done)) return unfinished(session, run);
  const progress = await prune(session, run, impatient, "between");
  if (progress) return progress;
  const { ledger } = session;
  ledger.installed = ledger.installed.filter(({ name }) => run.modules.some((module) => module.name === name));
  if (ledger.history[0]) ledger.history[0].healthy = true;
  ledger.run = undefined;
  // Prune was turned on meanwhile, and has its own way through the gate.
  if (session.policy.prune && !run.mayPrune) session.recheckIn(0);
  return { settled: true };
}

/** Rolls out each module whose turn has come. They are in order, so one pass takes each as far as it can go. */
export async function advanceModules(session: Session, run: Run, impatient: boolean): Promise<void> {
  const isUp = (name: string) => {
    const other = run.modules.find((module) => module.name === name);
    return other?.suspended ? installedModule(session.ledger, name)?.ready : other?.done;
  };
  for (const module of run.modules.filter(({ done }) => !done)) {
    const needed = module.dependsOn?.find((name) => !isUp(name));
    if (needed || !module.set) {
      module.waitingFor = needed ? `the module ${needed}` : "its render";
      module.queued = true;
      continue;
    }
    if (!mayResume(session, module, impatient)) continue;
    if (module.failure?.startOver) startOver(session, module);
    if (module.queued) Object.assign(module, { queued: undefined, since: Date.now() });
    try {
      await rollOut(session, run, module, module.set);
    } catch (error) {
      await handleFailure(session, run, module, error);
      mayResume(session, module, false);
    }
    // Those that wait for it may need rendering first.
    if (module.done && run.modules.some(({ done }) => !done)) session.recheckIn(0);
  }
}

async function recordRevision(session: Session, run: Run): Promise<void> {
  const { ledger } = session;
  for (const entry of await leftoversOf(session, run)) entry.leftover = true;
  const { revision, cluster, objectHash, operation } = run;
  const [head] = ledger.history;
  const appliedAt = new Date().toISOString();
  const modules = run.modules.map(recordedPart);
  const entry = { revision, cluster, modules, objectHash, appliedAt, healthy: false, operation: operation?.kind };
  if (head?.objectHash !== objectHash) ledger.history.unshift({ ...entry, triggeredBy: operation?.triggeredBy });
  else head.through = revision;
  // However many revisions fail in a row, the last healthy one stays within reach.
  const lastHealthy = ledger.history.find(({ healthy }) => healthy);
  ledger.history = ledger.history.filter((other, index) => index < keptRevisions || other === lastHealthy);
  ledger.lastSyncAt = appliedAt;
  run.recorded = true;
  session.event("Normal", "Synced", `applied ${revision}`);
}

async function unfinished(session: Session, run: Run): Promise<Progress> {
  const open = run.modules.filter((module) => !module.done);
  const failed =
    open.find((module) => module.failure && !module.failure.passing) ?? open.find((module) => module.failure);
  const about = (module: ModuleRun, text: string | undefined) =>
    run.modules.length > 1 ? `module ${module.name}: ${text}` : (text ?? "");
  const failure = failed?.failure && { ...failed.failure, message: about(failed, failed.failure.message) };
  const current = open.find((module) => !module.queued) ?? open[0];
  const due = prunes(session, run) && isRendered(run) ? await deletable(session, await leftoversOf(session, run)) : [];
  const blocked = due.length > 0 ? await pruneBlocked(session, run, due, failure) : undefined;
  const settled = due.length === 0 && !failure && open.every((module) => module.settling);
  return { settled, waitingFor: current?.waitingFor, failure: blocked ?? failure };
}

/** Says so when an object that is due to be pruned may be what stands in its successor's way. */
async function pruneBlocked(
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

function prunes({ policy }: Session, run: Run): boolean {
  return policy.prune && run.mayPrune === true;
}

/** Returns `undefined` once it is complete. */
async function prune(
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
