import type { Deployable } from "#shared/api/deployable.ts";
import { sameJson } from "#shared/json.ts";
import type { Change, Informer } from "#shared/kube/informer.ts";
import { keyOf } from "#shared/kube/object.ts";
import type { Controller } from "../context.ts";
import { type Outcome, WorkQueue } from "../runtime/queue.ts";
import { readinessTopic, refreshTopic } from "../runtime/topics.ts";
import type { Plan } from "../sync/plan.ts";
import type { Watches } from "../sync/watches.ts";
import type { Kind } from "./kind.ts";
import type { PipelineMetrics } from "./metrics.ts";
import { Reconciler } from "./reconciler.ts";
import { isReady } from "./status.ts";

/** Decides when each resource of one kind gets a pass, and keeps its reconciler for as long as it lives. */
export class Scheduler<R extends Deployable, P extends Plan> {
  readonly #controller: Controller;
  readonly #kind: Kind<R, P>;
  readonly #watches: Watches;
  readonly #metrics: PipelineMetrics;
  readonly #resources: Informer<R>;
  readonly #reconcilers = new Map<string, Reconciler<R, P>>();
  /** When each resource that has no reconciler yet was first seen, so that Apps made together share one look at git. */
  readonly #seenAt = new Map<string, number>();
  #queue: WorkQueue | undefined;

  constructor(controller: Controller, kind: Kind<R, P>, watches: Watches, metrics: PipelineMetrics) {
    this.#controller = controller;
    this.#kind = kind;
    this.#watches = watches;
    this.#metrics = metrics;
    this.#resources = controller.informer<R>(kind.definition);
    this.#resources.onChange((change) => this.#changed(change));
    controller.policies.onChange((namespace) => {
      for (const [key, reconciler] of this.#reconcilers) {
        if (namespace === undefined || key.startsWith(`${namespace}/`)) reconciler.resolver.invalidate();
      }
    });
    metrics.served.set(kind.definition.kind, {
      resources: () => this.#served(),
      queueDepth: () => this.#queue?.depth ?? 0,
    });
  }

  wake(key: string, priority?: "urgent" | "routine"): void {
    if (this.#reconcilers.has(key)) this.#queue?.add(key, priority);
  }

  async run(signal: AbortSignal): Promise<void> {
    const { flags, log } = this.#controller;
    const { kind } = this.#kind.definition;
    const startedAt = Date.now();
    this.#queue = new WorkQueue({
      workers: flags.workers,
      reconcile: (key) => {
        const observe = this.#metrics.passSeconds.startTimer({ kind });
        return this.#reconcile(key, startedAt, signal).finally(observe);
      },
      onError: (key, err) => {
        if (signal.aborted) return;
        this.#metrics.passErrors.inc({ kind });
        log.warn({ err, kind, key }, "the pass failed, and will be tried again");
      },
    });
    for (const { metadata } of this.#served()) this.#queue.add(keyOf(metadata), "routine");
    await this.#queue.run(signal);
  }

  async #reconcile(key: string, startedAt: number, signal: AbortSignal): Promise<Outcome> {
    const controller = this.#controller;
    // A process that was paused past its Lease must not write before it finds that out.
    if (!controller.election.isLeader) return { next: "recheck", afterMs: 1000 };
    const cached = this.#resources.get(key);
    const resource = cached && controller.serves(cached) ? cached : undefined;
    let reconciler = this.#reconcilers.get(key);
    if (reconciler && reconciler.uid !== resource?.metadata.uid) {
      this.#kind.forget?.(key);
      // It stays until this has worked, so that the retry finds its records to remove.
      await reconciler.close({ deleted: reconciler.uid !== cached?.metadata.uid });
      this.#reconcilers.delete(key);
      reconciler = undefined;
    }
    if (!resource) return { next: "idle" };
    if (!reconciler) {
      const seenAt = this.#seenAt.get(key) ?? startedAt;
      this.#seenAt.delete(key);
      const wake = () => this.#queue?.add(key);
      const shared = { controller, kind: this.#kind, watches: this.#watches, metrics: this.#metrics };
      reconciler = new Reconciler(resource, { ...shared, signal, wake, seenAt });
      this.#reconcilers.set(key, reconciler);
    }
    return reconciler.reconcile(resource);
  }

  #changed({ key, current, previous }: Change<R>): void {
    const { topics } = this.#controller;
    const { kind } = this.#kind.definition;
    const readiness = (resource: R | undefined) => resource && [resource.metadata.generation, isReady(resource)];
    if (!sameJson(readiness(current), readiness(previous))) topics.announce(readinessTopic(kind, key));
    if (!this.#queue || sameJson(inputsOf(current), inputsOf(previous))) return;
    if (!current) this.#seenAt.delete(key);
    else if (this.#reconcilers.get(key)?.uid !== current.metadata.uid) this.#seenAt.set(key, Date.now());
    topics.announce(refreshTopic(kind, key));
    this.#queue.add(key);
  }

  #served(): R[] {
    return this.#resources.list().filter((resource) => this.#controller.serves(resource));
  }
}

/** All that a pass reads of a resource. Our own writes to its status are not among it, and wake nobody. */
function inputsOf(resource: Deployable | undefined): unknown {
  const { uid, generation, labels, annotations, finalizers } = resource?.metadata ?? {};
  return [uid, generation, labels, annotations, finalizers];
}
