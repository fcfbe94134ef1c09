import { setMaxListeners } from "node:events";

/** git, helm and kustomize run in process groups of their own, which Ctrl-C does not reach. */
export function untilInterrupted(): AbortSignal {
  const interrupt = new AbortController();
  setMaxListeners(0, interrupt.signal);
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => interrupt.abort(new Error("interrupted")));
  return interrupt.signal;
}
