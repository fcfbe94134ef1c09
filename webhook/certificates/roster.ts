import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import {
  isLapsed,
  liveReplicas,
  type Replica,
  type ReplicaReport,
  replicaLease,
  replicaLeaseMs,
} from "#shared/certificates/replicas.ts";
import { sameJson } from "#shared/json.ts";
import type { KubeClient } from "#shared/kube/client.ts";
import type { Informer } from "#shared/kube/informer.ts";
import { leaseKind } from "#shared/kube/kinds.ts";
import { refOf } from "#shared/kube/object.ts";

const abandonedAfterMs = 300_000;

/** This replica's Lease, and what the others say in theirs. */
export class Roster {
  readonly #leases: Informer;
  readonly #namespace: string;
  readonly #name = `${
    hostname()
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-") ?? "webhook"
  }-${randomBytes(3).toString("hex")}`;
  #last: { report: ReplicaReport; at: number } | undefined;

  constructor(leases: Informer, namespace: string) {
    this.#leases = leases;
    this.#namespace = namespace;
  }

  /** `undefined` while the watch is broken, when any replica may be alive. */
  others(now: number): Replica[] | undefined {
    if (!this.#leases.isCurrent) return undefined;
    return liveReplicas(this.#leases.list(), now).filter(({ name }) => name !== this.#name);
  }

  /** Writes when there is news or the Lease is due, and clears away the Leases of replicas that were killed. */
  async report(client: KubeClient, report: ReplicaReport, now: number): Promise<void> {
    if (this.#last && sameJson(this.#last.report, report) && now - this.#last.at < replicaLeaseMs / 3) return;
    await client.apply(replicaLease(this.#namespace, this.#name, report, now));
    this.#last = { report, at: now };
    for (const lease of this.#leases.list()) {
      if (lease.metadata.name !== this.#name && isLapsed(lease, now - abandonedAfterMs))
        await client.delete(refOf(lease));
    }
  }

  async leave(client: KubeClient): Promise<void> {
    await client.delete({ ...leaseKind, namespace: this.#namespace, name: this.#name });
  }
}
