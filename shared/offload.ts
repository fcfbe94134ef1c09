import { once } from "node:events";
import { parentPort, Worker } from "node:worker_threads";
import { formatDuration } from "./duration.ts";
import { Failure, messageOf } from "./failure.ts";
import { Lanes } from "./lanes.ts";

type Reply<Result> = { result: Result } | { reason: string; message: string; retry: boolean | number };

const heapMegabytes = 1024;
const idleMs = 30_000;

/** Threads that run one function, so that heavy work neither blocks the event loop nor outlives its deadline. */
export class WorkerPool<Task, Result> {
  readonly #file: URL;
  readonly #lanes = new Lanes(2);
  readonly #idle = new Map<Worker, NodeJS.Timeout>();

  /** `NAME.worker.ts` lies beside the calling module, and `NAME.worker.js` beside the bundle it ends up in. */
  constructor(name: string, callerUrl: string) {
    this.#file = new URL(`./${name}.worker.${callerUrl.endsWith(".ts") ? "ts" : "js"}`, callerUrl);
  }

  /** `what` names the work in messages: "reading app.yaml". */
  run(
    task: Task,
    { what, signal, timeoutMs }: { what: string; signal: AbortSignal; timeoutMs: number },
  ): Promise<Result> {
    return this.#lanes.run("", signal, async () => {
      const worker = this.#take();
      const deadline = AbortSignal.timeout(timeoutMs);
      const reply = await ask<Result>(worker, task, AbortSignal.any([signal, deadline])).catch(
        async (error: unknown) => {
          await worker.terminate();
          signal.throwIfAborted();
          if (deadline.aborted) throw new Failure("Timeout", `${what} timed out after ${formatDuration(timeoutMs)}`);
          if ((error as NodeJS.ErrnoException).code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
          throw new Failure("LimitExceeded", `${what} needs more than ${heapMegabytes} MiB of memory`, {
            retry: false,
          });
        },
      );
      this.#rest(worker);
      if ("result" in reply) return reply.result;
      throw new Failure(reply.reason, reply.message, { retry: reply.retry });
    });
  }

  #take(): Worker {
    const [[worker, retirement] = [start(this.#file)]] = this.#idle;
    clearTimeout(retirement);
    this.#idle.delete(worker);
    worker.ref();
    return worker;
  }

  #rest(worker: Worker): void {
    const retire = () => {
      this.#idle.delete(worker);
      void worker.terminate();
    };
    this.#idle.set(worker, setTimeout(retire, idleMs).unref());
    worker.unref();
  }
}

/** The body of a `*.worker.ts` file. A `Failure` that `handle` throws reaches the caller as one. */
export function serve<Task>(handle: (task: Task) => unknown): void {
  parentPort?.on("message", (task: Task) => {
    try {
      parentPort?.postMessage({ result: handle(task) });
    } catch (error) {
      const { reason, retry } = error instanceof Failure ? error : { reason: "InternalError", retry: true };
      parentPort?.postMessage({ reason, retry, message: messageOf(error) });
    }
  });
}

function start(file: URL): Worker {
  const options = { execArgv: [], resourceLimits: { maxOldGenerationSizeMb: heapMegabytes } };
  if (file.pathname.endsWith(".js")) return new Worker(file, options);
  // Run from source, a thread inherits no TypeScript loader.
  const loader = import.meta.resolve("tsx/esm/api");
  const script = `import(${JSON.stringify(loader)}).then((tsx) => (tsx.register(), import(${JSON.stringify(file.href)})))`;
  return new Worker(script, { ...options, eval: true });
}

async function ask<Result>(worker: Worker, task: unknown, signal: AbortSignal): Promise<Reply<Result>> {
  worker.postMessage(task);
  const [reply] = await once(worker, "message", { signal });
  return reply as Reply<Result>;
}
