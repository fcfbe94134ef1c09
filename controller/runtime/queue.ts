import { backoff, settlesWithin } from "#shared/async.ts";

/** A throw means: try again with backoff. */
export type Outcome = { next: "idle" } | { next: "recheck"; afterMs: number };

export interface QueueOptions {
  workers: number;
  reconcile(key: string): Promise<Outcome>;
  onError(key: string, error: unknown): void;
}

/** A pass this slow is waiting on somebody's server, so it goes on without holding a worker. */
const slowPassMs = 3000;
const slowPassesPerWorker = 8;

/** A queue of keys. Repeated adds merge, a key has one pass at a time, and an add during a pass yields one more. */
export class WorkQueue {
  readonly #options: QueueOptions;
  readonly #urgent = new Set<string>();
  readonly #routine = new Set<string>();
  readonly #running = new Map<string, Promise<void>>();
  readonly #addedMeanwhile = new Set<string>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #failures = new Map<string, number>();
  #busyWorkers = 0;
  #open = false;

  constructor(options: QueueOptions) {
    this.#options = options;
  }

  get depth(): number {
    return this.#urgent.size + this.#routine.size;
  }

  /** Routine work, such as a poll or the first list, yields to what has just happened. */
  add(key: string, priority: "urgent" | "routine" = "urgent"): void {
    if (this.#running.has(key)) {
      this.#addedMeanwhile.add(key);
    } else if (priority === "urgent") {
      this.#routine.delete(key);
      this.#urgent.add(key);
    } else if (!this.#urgent.has(key)) {
      this.#routine.add(key);
    }
    this.#dispatch();
  }

  /** Works until the signal aborts, then waits for the passes in flight. */
  async run(signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    this.#open = true;
    this.#dispatch();
    await new Promise((resolve) => signal.addEventListener("abort", resolve, { once: true }));
    this.#open = false;
    await Promise.all(this.#running.values());
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  #dispatch(): void {
    const { workers } = this.#options;
    while (this.#open && this.#busyWorkers < workers && this.#running.size < workers * slowPassesPerWorker) {
      const [key] = this.#urgent.size > 0 ? this.#urgent : this.#routine;
      if (key === undefined) return;
      this.#urgent.delete(key);
      this.#routine.delete(key);
      this.#start(key);
    }
  }

  #start(key: string): void {
    // The pass sees all that a pending recheck would, and says anew when to come back.
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
    const pass = Promise.resolve()
      .then(() => this.#pass(key))
      .then(() => {
        this.#running.delete(key);
        if (this.#addedMeanwhile.delete(key)) this.#urgent.add(key);
        this.#dispatch();
      });
    this.#running.set(key, pass);
    this.#busyWorkers++;
    void settlesWithin(pass, slowPassMs).then(() => {
      this.#busyWorkers--;
      this.#dispatch();
    });
  }

  async #pass(key: string): Promise<void> {
    try {
      const outcome = await this.#options.reconcile(key);
      this.#failures.delete(key);
      if (outcome.next === "recheck") this.#addAfter(key, outcome.afterMs);
    } catch (error) {
      const failures = (this.#failures.get(key) ?? 0) + 1;
      this.#failures.set(key, failures);
      this.#options.onError(key, error);
      this.#addAfter(key, backoff(failures, 100, 60_000));
    }
  }

  #addAfter(key: string, ms: number): void {
    // A delay beyond 2^31 ms would fire at once.
    const timer = setTimeout(() => this.add(key, "routine"), Math.min(Math.max(ms, 0), 2 ** 31 - 1));
    this.#timers.set(key, timer);
  }
}
