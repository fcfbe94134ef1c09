import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { pipeline } from "node:stream";
import type { ServiceProcess } from "./services.ts";

/** Stands in for a Service: each new connection goes to the next replica that is ready, and stays with it. */
export async function balance(port: number, backends: readonly ServiceProcess[], signal: AbortSignal): Promise<void> {
  let turn = 0;
  const forward = async (client: Socket): Promise<void> => {
    const readiness = await Promise.all(backends.map((backend) => backend.isReady()));
    const ready = backends.filter((_, index) => readiness[index]);
    const backend = ready[turn++ % ready.length];
    if (!backend) return void client.destroy();
    const upstream = connect({
      port: Number(backend.addresses["listen-address"]?.split(":")[1]),
      host: "127.0.0.1",
      noDelay: true,
    });
    pipeline(client, upstream, client, () => {});
  };
  const server = createServer({ noDelay: true }, (client) => void forward(client.on("error", () => {})));
  await once(server.listen({ port, host: "127.0.0.1", signal }), "listening");
}
