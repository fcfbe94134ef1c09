/** What every `holdfast catalog` command is given. */
export interface Invocation {
  /** The instance's folder. */
  instance: string;
  /** The catalog's folder. */
  directory?: string;
  signal: AbortSignal;
  say: (line: string) => void;
  warn: (message: string) => void;
}
