import { Failure, Refusal } from "#shared/failure.ts";
import type { Source } from "#shared/policy/address.ts";
import type { Judge } from "../pipeline/kind.ts";

/**
 * Judges a source that a server named, where the spec named another. The server may mend that at any time, so it is
 * asked again at the next poll, which a `Refusal` would rule out.
 */
export async function judgeOnward(judge: Judge, field: string, source: Source, signal: AbortSignal): Promise<void> {
  await judge([{ field, read: () => source }], signal).catch((error: unknown) => {
    throw error instanceof Refusal ? new Failure(error.reason, error.message, { retry: false }) : error;
  });
}
