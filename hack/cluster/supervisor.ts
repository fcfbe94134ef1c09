/** The background process behind `npm run cluster -- up`: it owns the cluster until it is told to stop. */
import { once } from "node:events";
import { messageOf } from "#shared/failure.ts";
import type { Report } from "./background.ts";
import { type ClusterOptions, LocalCluster } from "./cluster.ts";

const report = (message: Report): Promise<unknown> => new Promise((resolve) => process.send?.(message, resolve));
const stopped = Promise.race([once(process, "SIGTERM"), once(process, "SIGINT")]);
const [options] = (await once(process, "message")) as [ClusterOptions];

try {
  const cluster = await LocalCluster.start(options);
  await report({ info: cluster.info });
  await stopped;
  await cluster.stop();
  process.exit(0);
} catch (error) {
  await report({ error: messageOf(error) });
  process.exit(1);
}
