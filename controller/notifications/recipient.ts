import { Failure } from "#shared/failure.ts";
import type { Message } from "./formats.ts";

export const sendTimeoutMs = 15_000;

/** Where one channel of one App leads. */
export interface Recipient {
  /** Equal for recipients that share a rate limit. It may be secret. */
  id: string;
  /** One try. A `Failure` says in `retry` whether, and when, another may help. */
  send(message: Message, signal: AbortSignal): Promise<void>;
}

export function badSettings(cause: string): Failure {
  return new Failure("InvalidSettings", cause, { retry: false });
}
