import type { Credentials } from "./entries.ts";

/** Where the certificate to serve comes from. */
export interface CertificateSource {
  /** Who provides it, unless Holdfast issues it. */
  readonly provider: string | undefined;
  /** Issues, renews or repairs it where that is due, and says whether it was. */
  maintain?(now: number): Promise<boolean>;
  /** Throws when what is there is unfit to serve. */
  read(now: number): Promise<Credentials>;
}
