import { asFailure, type Failure, Refusal } from "#shared/failure.ts";
import { answerFrom, answerWithout } from "./answers.ts";
import { type Drift, reconcileDrift } from "./drift.ts";
import { cleanUpHooks } from "./hooks.ts";
import { objectHashOf } from "./ledger.ts";
import { type Asked, takeUp } from "./operations.ts";
import type { Plan } from "./plan.ts";
import { recover } from "./recover.ts";
import { snapshotOf } from "./render.ts";
import { reportOf, type SyncReport } from "./report.ts";
import { advance } from "./run.ts";
import type { Session } from "./session.ts";
import { rethrowIfFatal } from "./setbacks.ts";
import { startIfDue } from "./start.ts";

export interface SyncInput {
  /** Absent while the source is being read, or cannot be. What is running is looked after all the same. */
  plan?: Plan;
  /** Why there is no plan. A `Refusal` stops every write. */
  failure?: Failure;
  /** The failure is a dependency that may yet come. */
  waiting?: boolean;
  /** An operation that has not been taken up before. */
  asked?: Omit<Asked, "refusal">;
  /** Something has changed that may have mended a failure, so try again without backing off. */
  impatient?: boolean;
}

/** One pass over one resource: render, gate, apply, health, prune, heal. It never waits; it says when to come back. */
export async function sync(session: Session, input: SyncInput): Promise<SyncReport> {
  const { ledger, policy } = session;
  if (input.impatient || input.asked) Object.assign(session.memory, { renderFailure: undefined, preview: undefined });
  const failure = input.plan
    ? await tolerate(session, "RenderFailed", renderLatest(session, input.plan))
    : input.failure;
  const refusal = failure instanceof Refusal ? failure : undefined;
  const source = input.plan && !failure ? ledger.latest : undefined;
  if (input.asked) await takeUp(session, { ...input.asked, refusal });
  if (failure) answerWithout(session, failure, input.waiting === true);

  const candidate = refusal ? undefined : (ledger.request?.snapshot ?? source);
  const pending = candidate && (await startIfDue(session, candidate));

  const { run } = ledger;
  const mayRun = !refusal && (!policy.frozen || run?.overrideFreeze === true);
  const progress = run && mayRun ? await advance(session, run, input.impatient === true) : undefined;
  if (run) answerFrom(ledger, run, progress);
  // Leave to write on a frozen resource covers one try. A retry at some later time would come as a surprise.
  if (run && progress?.failure && !progress.failure.passing) run.overrideFreeze = undefined;

  let drifts: Drift[] = [];
  const mayWrite = !refusal && !policy.frozen;
  const upkeep = async () => {
    drifts = await reconcileDrift(session, mayWrite);
    if (mayWrite) await cleanUpHooks(session);
  };
  const trouble = await tolerate(session, "HealFailed", upkeep());
  if (trouble) {
    session.recheckIn(5000);
    drifts = await reconcileDrift(session, false).catch(() => []);
  }

  const report = await reportOf(session, { source, candidate, pending, progress, drifts, failure: failure ?? trouble });
  await session.close();
  return report;
}

async function renderLatest(session: Session, plan: Plan): Promise<void> {
  const { ledger } = session;
  const snapshot = await snapshotOf(session, plan);
  const changed = !ledger.latest || objectHashOf(ledger.latest) !== objectHashOf(snapshot);
  if (changed) ledger.recovered = undefined;
  ledger.latest = { ...snapshot, memo: plan.memo };
  if (ledger.lost) await recover(session, snapshot);
  if (ledger.pinnedAt !== objectHashOf(snapshot)) ledger.pinnedAt = undefined;
  // A commit that changes nothing here is the revision that runs, and can be rolled back to by its name.
  const [head] = ledger.history;
  if (head?.objectHash === objectHashOf(snapshot) && !ledger.run) head.through = snapshot.revision;
}

/** The stage's failure, if it has one. The pass goes on without it. */
async function tolerate(session: Session, reason: string, stage: Promise<void>): Promise<Failure | undefined> {
  try {
    await stage;
    return undefined;
  } catch (error) {
    rethrowIfFatal(session, error);
    return asFailure(error, reason);
  }
}
