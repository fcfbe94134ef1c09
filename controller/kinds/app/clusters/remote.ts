import { settlesWithin } from "#shared/async.ts";
import { formatDuration } from "#shared/duration.ts";
import { Failure, messageOf } from "#shared/failure.ts";
import { dig } from "#shared/json.ts";
import { KubeClient } from "#shared/kube/client.ts";
import { Connection } from "#shared/kube/connection.ts";
import { isApiError } from "#shared/kube/errors.ts";
import { guardedLookup, unreachable } from "../../../egress.ts";
import type { VettedKubeconfig } from "./kubeconfig.ts";

const probeTimeoutMs = 10_000;
/** How long the result of a probe stands. */
const verdictMs = 5000;
/** A cluster that is back answers quickly, and then the pass that asked need not fail once more. */
const recoveryMs = 500;

type Verdict = { reason: string; cause: string } | "reachable";

/**
 * One remote cluster under one identity. A shared probe stands in front of it: while it is down its Apps fail at once,
 * where each would otherwise hold a worker until its own requests timed out.
 */
export class Remote {
  readonly client: KubeClient;
  #verdict: Verdict | undefined;
  #probedAt = 0;
  #probe: { done: Promise<void>; startedAt: number } | undefined;

  constructor({ server, text }: VettedKubeconfig) {
    this.client = new KubeClient(Connection.parse(text, guardedLookup("the cluster", server.hostname)));
  }

  /** Throws unless the cluster was lately seen to answer. `name` is for messages. */
  async reach(name: string, signal: AbortSignal): Promise<KubeClient> {
    if (!this.#probe && Date.now() - this.#probedAt > verdictMs) {
      this.#probe = { done: this.#ask(), startedAt: Date.now() };
    }
    if (this.#probe && this.#verdict !== "reachable") {
      const patienceMs = this.#verdict ? recoveryMs : 2 * probeTimeoutMs;
      await settlesWithin(this.#probe.done, this.#probe.startedAt + patienceMs - Date.now());
    }
    if (this.#verdict === "reachable") return this.client.withSignal(signal);
    const { reason, cause } = this.#verdict ?? silence;
    throw new Failure(reason, `cluster ${name} at ${this.client.connection.origin}: ${cause}`, { retry: verdictMs });
  }

  async #ask(): Promise<void> {
    const deadline = AbortSignal.timeout(probeTimeoutMs);
    // Unlike /version, this path needs credentials, and every authenticated user may read it.
    const asking = this.client.withSignal(deadline).request("GET", "/api");
    this.#verdict = await asking.then(
      () => "reachable" as const,
      (error: unknown) => (deadline.aborted ? silence : verdictOn(error)),
    );
    this.#probedAt = Date.now();
    this.#probe = undefined;
  }
}

const silence = { reason: "ClusterUnreachable", cause: `it did not answer within ${formatDuration(probeTimeoutMs)}` };

function verdictOn(error: unknown): Verdict {
  if (isApiError(error, 401, 403)) {
    return {
      reason: "ClusterAuthFailed",
      cause: `it refuses the kubeconfig's credentials (${error.code}): renew them`,
    };
  }
  // The body is left out: a kubeconfig may point at any server that the controller can reach.
  if (isApiError(error)) return { reason: "ClusterUnreachable", cause: `it answered ${error.code}` };
  const cause = messageOf(unreachable("it", dig(error, "cause") ?? error));
  return { reason: "ClusterUnreachable", cause: cause.replace("ca.crt in the Secret", "certificate-authority-data") };
}
