import pLimit, { type LimitFunction } from "p-limit";

/** Queues by name, each of which runs a bounded number of tasks at once. */
export class Lanes {
  readonly #width: number;
  readonly #lanes = new Map<string, { limit: LimitFunction; tasks: number }>();

  constructor(width: number) {
    this.#width = width;
  }

  /** A task that is aborted while it waits never starts. Once started, it must heed the signal itself. */
  run<T>(name: string, signal: AbortSignal, task: () => Promise<T>): Promise<T> {
    if (signal.aborted) return Promise.reject(signal.reason);
    const lane = this.#lanes.get(name) ?? { limit: pLimit(this.#width), tasks: 0 };
    this.#lanes.set(name, lane);
    lane.tasks++;
    return new Promise((resolve, reject) => {
      const giveUp = () => reject(signal.reason);
      signal.addEventListener("abort", giveUp, { once: true });
      lane
        .limit(() => {
          signal.removeEventListener("abort", giveUp);
          signal.throwIfAborted();
          return task();
        })
        .finally(() => {
          if (--lane.tasks === 0) this.#lanes.delete(name);
        })
        .then(resolve, reject);
    });
  }
}
