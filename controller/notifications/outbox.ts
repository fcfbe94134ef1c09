import { setMaxListeners } from "node:events";
import { backoff, pause } from "#shared/async.ts";
import { asFailure, Failure } from "#shared/failure.ts";
import { Lanes } from "#shared/lanes.ts";
import type { Message } from "./formats.ts";
import type { Recipient } from "./recipient.ts";

export interface Patience {
  firstRetryMs: number;
  /** How long a message is tried, counted from when it is posted. This also bounds what waits in memory. */
  lifetimeMs: number;
}

const longestRetryMs = 120_000;

/** Delivers messages in order, with retries. Nothing else ever waits for it. */
export class Outbox {
  readonly #patience: Patience;
  readonly #threads = new Lanes(1);
  readonly #recipients = new Lanes(1);

  constructor(patience: Patience = { firstRetryMs: 1000, lifetimeMs: 30 * 60_000 }) {
    this.#patience = patience;
  }

  /**
   * Settles when the message is delivered or given up. Those of one `thread` keep their order. The recipient is looked
   * up for each try, so that a mended Secret takes effect.
   */
  async post(thread: string, message: Message, recipient: () => Promise<Recipient>, stop: AbortSignal): Promise<void> {
    const over = new AbortController();
    setMaxListeners(0, over.signal);
    let lastCause = "the messages before it were still waiting";
    const giveUp = () => over.abort(new Failure("Undelivered", `gave up, as ${lastCause}`));
    const deadline = setTimeout(giveUp, this.#patience.lifetimeMs);
    stop.addEventListener("abort", giveUp);
    try {
      await this.#threads.run(thread, over.signal, async () => {
        for (let failures = 1; ; failures++) {
          try {
            return await this.#try(await recipient(), message, over.signal, (cause) => (lastCause = cause));
          } catch (error) {
            over.signal.throwIfAborted();
            const failure = asFailure(error, "Undelivered");
            if (failure.retry === false) throw failure;
            lastCause = failure.message;
            const delayMs = backoff(failures, this.#patience.firstRetryMs, longestRetryMs);
            if (failure.retry === true) await pause(delayMs, over.signal);
          }
        }
      });
    } finally {
      clearTimeout(deadline);
      stop.removeEventListener("abort", giveUp);
    }
  }

  /** A `Retry-After` is waited out in the recipient's lane, so that every App that posts there respects it. */
  #try(recipient: Recipient, message: Message, signal: AbortSignal, note: (cause: string) => void): Promise<void> {
    return this.#recipients.run(recipient.id, signal, () =>
      recipient.send(message, signal).catch(async (error: unknown) => {
        if (error instanceof Failure && typeof error.retry === "number") {
          note(error.message);
          await pause(error.retry, signal);
        }
        throw error;
      }),
    );
  }
}
