interface Entry<T> {
  value: T;
  bytes: number;
  /** When its load began. */
  at: number;
}

interface Load<T> {
  result: Promise<T>;
  at: number;
  waiters: number;
  stop: AbortController;
}

export interface Lookup {
  signal: AbortSignal;
  /** What was asked for before this time (epoch milliseconds) is too old. Default: nothing is. */
  freshSince?: number;
}

/** What an entry costs besides its value, so that tiny values cannot pile up without bound. */
const overheadBytes = 512;

/**
 * What was downloaded, in memory, up to a total size; the least recently used goes first. Callers that want the same
 * key share one load. A key must cover the credentials used, or one tenant would read what another fetched.
 */
export class DownloadCache<T> {
  readonly #maxBytes: number;
  readonly #sizeOf: (value: T) => number;
  readonly #entries = new Map<string, Entry<T>>();
  readonly #loads = new Map<string, Load<T>>();
  #bytes = 0;

  constructor(maxBytes: number, sizeOf: (value: T) => number) {
    this.#maxBytes = maxBytes;
    this.#sizeOf = sizeOf;
  }

  /** `load` is handed the value that has grown too old, if any, and is aborted once nobody waits for it. */
  async get(key: string, lookup: Lookup, load: (signal: AbortSignal, stale?: T) => Promise<T>): Promise<T> {
    const { signal, freshSince = 0 } = lookup;
    signal.throwIfAborted();
    const entry = this.#entries.get(key);
    if (entry && entry.at >= freshSince) return this.#keep(key, entry);
    const running = this.#loads.get(key);
    const usable = running && running.at >= freshSince && !running.stop.signal.aborted;
    return join(usable ? running : this.#start(key, (stop) => load(stop, entry?.value)), signal);
  }

  #start(key: string, load: (signal: AbortSignal) => Promise<T>): Load<T> {
    const at = Date.now();
    const stop = new AbortController();
    const result = load(stop.signal)
      .then((value) => this.#keep(key, { value, at, bytes: this.#sizeOf(value) + overheadBytes }))
      .finally(() => this.#loads.get(key) === started && this.#loads.delete(key));
    const started: Load<T> = { result, at, stop, waiters: 0 };
    this.#loads.set(key, started);
    return started;
  }

  #keep(key: string, entry: Entry<T>): T {
    const present = this.#entries.get(key);
    if (present && present.at > entry.at) return present.value;
    this.#drop(key);
    this.#entries.set(key, entry);
    this.#bytes += entry.bytes;
    for (const oldest of this.#entries.keys()) {
      if (this.#bytes <= this.#maxBytes) break;
      this.#drop(oldest);
    }
    return entry.value;
  }

  #drop(key: string): void {
    this.#bytes -= this.#entries.get(key)?.bytes ?? 0;
    this.#entries.delete(key);
  }
}

function join<T>(load: Load<T>, signal: AbortSignal): Promise<T> {
  load.waiters++;
  return new Promise((resolve, reject) => {
    const leave = () => {
      if (--load.waiters === 0) load.stop.abort(signal.reason);
      reject(signal.reason);
    };
    signal.addEventListener("abort", leave, { once: true });
    load.result.finally(() => signal.removeEventListener("abort", leave)).then(resolve, reject);
  });
}
