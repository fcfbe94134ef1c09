import type { Operation } from "#shared/api/deployable.ts";
import { mapConcurrently } from "#shared/async.ts";
import { asFailure, Failure } from "#shared/failure.ts";
import { hashOf } from "#shared/json.ts";
import { ignoring } from "#shared/kube/errors.ts";
import { counted, listSome } from "#shared/text.ts";
import { answer } from "./answers.ts";
import { type Ledger, objectHashOf, type Request, type Revision } from "./ledger.ts";
import { rollsPods } from "./order.ts";
import type { Plan } from "./plan.ts";
import { snapshotOf } from "./render.ts";
import { type Session, width } from "./session.ts";

const rememberedOperations = 50;

/** What makes an operation new. Without the webhook, nothing has filled `initiatedAt` in. */
export function operationKey(operation: Operation): string {
  return operation.initiatedAt ?? hashOf(operation);
}

/** The other operations work from the records alone. */
export function needsSource({ kind }: Operation): boolean {
  return kind === "Sync" || kind === "Deploy";
}

type Aim = Pick<Request, "snapshot" | "pin" | "releases">;

export interface Asked {
  operation: Operation;
  /** For a Deploy of a given revision. */
  plan?: () => Promise<Plan>;
  /** Set while policy forbids every write. */
  refusal?: Failure;
}

/** Takes up a new operation: a restart is done here, and the others become the ledger's request. */
export async function takeUp(session: Session, { operation, plan, refusal }: Asked): Promise<void> {
  const { ledger } = session;
  const { kind, initiatedAt, id, triggeredBy, revision } = operation;
  session.tookUpOperation = true;
  ledger.handled = [operationKey(operation), ...ledger.handled].slice(0, rememberedOperations);
  ledger.operationState = { kind, initiatedAt, id, triggeredBy, revision, phase: "Running" };
  try {
    if (refusal) throw refusal;
    if (kind === "Restart")
      answer(ledger, operation, { phase: "Succeeded", message: await restart(session, operation) });
    else ledger.request = { operation, since: Date.now(), ...(await targetOf(session, operation, plan)) };
  } catch (error) {
    session.signal.throwIfAborted();
    answer(ledger, operation, { phase: "Failed", message: asFailure(error, "OperationFailed").message });
  }
}

async function targetOf(session: Session, operation: Operation, plan: Asked["plan"]): Promise<Aim> {
  const { ledger } = session;
  if (operation.kind === "Rollback") return { snapshot: rollbackTarget(ledger, operation.revision), pin: true };
  if (operation.kind === "Approve") return approved(ledger, operation.objectHash);
  return plan ? { snapshot: await snapshotOf(session, await plan()), pin: true } : {};
}

function approved({ held, request, latest }: Ledger, objectHash: string | undefined): Aim {
  const snapshot = request?.snapshot ?? latest;
  const current = held && snapshot && objectHashOf(snapshot);
  if (!current) throw new Failure("OperationFailed", "no sync is waiting for approval");
  if (objectHash !== current) {
    const named = objectHash ? `names ${objectHash}` : "names no objectHash";
    throw new Failure(
      "OperationFailed",
      `the approval ${named}, but the render is now ${current}: review it and approve again`,
    );
  }
  // An operation that is under way is superseded, and lends the approval nothing.
  if (!request || request.started) return { snapshot };
  return { snapshot, pin: request.pin, releases: request.releases ?? request.operation };
}

/** By default, the newest healthy revision that differs from what runs now. */
function rollbackTarget({ history, run }: Pick<Ledger, "history" | "run">, wanted: string | undefined): Revision {
  const running = run?.wrote ? run.objectHash : history[0]?.objectHash;
  const names = ({ revision, through, objectHash }: Revision) => [revision, through ?? revision, objectHash];
  const exact = history.filter((entry) => names(entry).includes(wanted ?? ""));
  const begun = history.filter(
    (entry) => wanted && wanted.length >= 7 && names(entry).some((n) => n.startsWith(wanted)),
  );
  const candidates = wanted ? (exact.length > 0 ? exact : begun) : history.filter((entry) => entry.healthy);
  // A change of spec gives one revision several renders; the one to return to is not the one that runs.
  const target = candidates.find((entry) => entry.objectHash !== running) ?? (wanted ? candidates[0] : undefined);
  if (target) return target;
  const what = wanted ? `the revision ${wanted} is not recorded` : "no earlier healthy revision is recorded";
  const known = [...new Set(history.map(({ revision }) => revision))];
  throw new Failure("OperationFailed", known.length > 0 ? `${what}: name one of ${listSome(known)}` : what);
}

/** Stamps pod templates as kubectl does, under a manager of its own so that the stamp is never drift. */
async function restart(session: Session, { initiatedAt }: Operation): Promise<string> {
  if (session.policy.frozen) throw new Failure("Frozen", "spec.freeze stops every write: unfreeze, then restart");
  const annotations = { "kubectl.kubernetes.io/restartedAt": initiatedAt ?? new Date().toISOString() };
  const patch = { spec: { template: { metadata: { annotations } } } };
  const workloads = session.ledger.inventory.filter((entry) => rollsPods(entry) && !entry.leftover && !entry.hook);
  const restarted = await mapConcurrently(workloads, width, async (entry) => {
    if ((await session.live.observe(entry)).owner !== session.owner) return false;
    const client = await session.client(entry.cluster);
    const live = await client.patch(entry, patch, { manager: "holdfast-restart" }).catch(ignoring(404));
    return session.live.note(entry.cluster, entry, live).uid !== undefined;
  });
  return `restarted ${counted(restarted.filter(Boolean).length, "workload")}`;
}
