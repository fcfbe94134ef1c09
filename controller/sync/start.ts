import type { Operation, Pending } from "#shared/api/deployable.ts";
import { isPush } from "#shared/operations.ts";
import { answer, noteHold } from "./answers.ts";
import { holdOf, type Proposal, subjectOf } from "./gate.ts";
import { isRendered, type Ledger, objectHashOf, type Request, type Snapshot } from "./ledger.ts";
import { deletable, leftoversOf } from "./prune.ts";
import { newRun, withSettings } from "./run.ts";
import type { Session } from "./session.ts";

/** Starts a run of the candidate if one is due and may go; else says what holds it. */
export async function startIfDue(session: Session, candidate: Snapshot): Promise<Pending | undefined> {
  const { ledger } = session;
  const objectHash = objectHashOf(candidate);
  joinPush(ledger, candidate);
  const { request } = ledger;
  if (!isDue(session, objectHash)) {
    followSettings(ledger, candidate);
    return noteHold(session, undefined);
  }
  // A request is spent on the render that it started, unless that render was only the first part of a plan.
  const continues = request?.started && ledger.run && !isRendered(ledger.run);
  const asking = request && (!request.started || continues) ? request : undefined;
  const hold = holdOf(await proposalOf(session, candidate, asking));
  if (hold) return noteHold(session, { ...hold, revision: candidate.revision, objectHash }, asking);
  if (request && !asking) {
    const message = `superseded by the revision ${candidate.revision}`;
    answer(ledger, request.operation, { phase: "Failed", message });
  }
  noteHold(session, undefined);
  ledger.run = { ...newRun(ledger, candidate, asking), mayPrune: session.policy.prune };
  ledger.notices = [];
  ledger.pinnedAt = asking?.pin && ledger.latest ? objectHashOf(ledger.latest) : undefined;
  if (ledger.pinnedAt === objectHash) ledger.pinnedAt = undefined;
  // From here on the source is the candidate again, so that a newer revision can supersede this one.
  if (asking) Object.assign(asking, { started: true, snapshot: undefined });
  // The status must not lag a pin by a whole interval.
  if (ledger.pinnedAt) session.recheckIn(0);
  return undefined;
}

/**
 * A push asks for what its commit changed. If that is nothing, or an automated sync was quicker, the push is put on
 * record and starts no run: that would repeat every hook, in each App of the repository.
 */
function joinPush(ledger: Ledger, candidate: Snapshot): void {
  const { request, run, history } = ledger;
  const [head, objectHash] = [history[0], objectHashOf(candidate)];
  if (!request || request.started || !isPush(request.operation) || (run ?? head)?.objectHash !== objectHash) return;
  const { kind, triggeredBy } = request.operation;
  const { revision } = candidate;
  if (head?.revision === revision && !head.operation) Object.assign(head, { operation: kind, triggeredBy });
  if (run) {
    request.started = true;
    run.operation ??= { kind, triggeredBy };
  } else {
    answer(ledger, request.operation, { phase: "Succeeded", revision, objectHash, message: `applied ${revision}` });
  }
}

/** A timeout or a strategy can change while the objects do not, and then no new run starts to carry it. */
function followSettings({ run }: Ledger, { modules }: Snapshot): void {
  if (!run) return;
  run.modules = run.modules.map((underWay) => {
    const module = modules.find(({ name }) => name === underWay.name);
    return module ? withSettings(underWay, module) : underWay;
  });
}

function isDue({ ledger, policy }: Session, objectHash: string): boolean {
  if (ledger.request && !ledger.request.started) return true;
  const { run, history } = ledger;
  if (run && run.objectHash === objectHash) return false;
  // A run that was refused before its first write leaves nothing to undo when the source is put back.
  if (run && !run.wrote && !ledger.request && history[0]?.objectHash === objectHash) ledger.run = undefined;
  if (ledger.run || history[0]?.objectHash !== objectHash) return true;
  const isSuspended = (name: string) => history[0]?.modules.some((module) => module.name === name && module.suspended);
  return policy.prune && ledger.inventory.some((entry) => entry.leftover && !isSuspended(entry.module));
}

function askedBy(operation: Operation): Proposal["asked"] {
  if (operation.kind === "Rollback") return "rollback";
  if (operation.kind === "Approve") return "approval";
  return isPush(operation) ? "push" : "sync";
}

async function proposalOf(session: Session, candidate: Snapshot, request: Request | undefined): Promise<Proposal> {
  const { ledger, policy } = session;
  const { kind, overrideFreeze } = request?.operation ?? {};
  const judged = policy.prune && isRendered(candidate);
  const inventory = ledger.inventory.filter((entry) => !entry.hook);
  const isEmpty = candidate.modules.every(({ rendered }) => rendered?.isEmpty);
  return {
    subject: subjectOf(session.owner),
    policy,
    asked: request && askedBy(request.operation),
    overrideFreeze: kind === "Rollback" && overrideFreeze,
    pinned: ledger.pinnedAt === objectHashOf(candidate),
    isEmpty,
    managed: inventory.filter((entry) => !entry.leftover),
    prunes: judged ? await deletable(session, await leftoversOf(session, candidate)) : [],
    inventorySize: inventory.length,
  };
}
