import { createReadStream, statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pause } from "#shared/async.ts";
import type { AuditEvent } from "../cluster/access.ts";
import type { LocalCluster } from "../cluster/cluster.ts";
import { eventually } from "../eventually.ts";
import type { Fleet } from "./fleet.ts";
import { type Figures, quiet, timed } from "./measure.ts";

const managed = ["deployments", "services", "serviceaccounts", "ingresses"];

/** By the audit log: what both services write while nothing happens, and what a restart writes to managed objects. */
export async function benchIdle({ cluster, size }: Fleet, idleMs: number): Promise<Figures> {
  await quiet(cluster, 1500);
  const idle = await writesDuring(cluster, () => pause(idleMs));
  let restartMs = 0;
  const restart = await writesDuring(cluster, async () => {
    await cluster.controller.restart();
    restartMs = await timed(() => eventually(() => hasSeenAll(cluster, size), { timeoutMs: 600_000 }));
    await quiet(cluster, 1500);
  });
  const isRealWrite = ({ objectRef, requestURI }: AuditEvent) =>
    managed.includes(objectRef?.resource ?? "") && !requestURI.includes("dryRun");
  return { idleWrites: idle.length + restart.filter(isRealWrite).length, restartMs };
}

async function hasSeenAll(cluster: LocalCluster, size: number): Promise<boolean> {
  const metrics = await cluster.controller.metrics();
  const passes = Number(/^holdfast_reconcile_duration_seconds_count\{kind="App"\} (\d+)/m.exec(metrics)?.[1]);
  return passes >= size && /^holdfast_queue_depth\{kind="App"\} 0$/m.test(metrics);
}

async function writesDuring(cluster: LocalCluster, work: () => Promise<unknown>): Promise<AuditEvent[]> {
  const log = join(cluster.info.dir, "logs/audit.log");
  const start = statSync(log).size;
  await work();
  const end = statSync(log).size;
  if (end < start) throw new Error("the audit log was rotated during the measurement");
  const events: AuditEvent[] = [];
  for await (const line of end > start
    ? createInterface({ input: createReadStream(log, { start, end: end - 1 }) })
    : []) {
    events.push(JSON.parse(line) as AuditEvent);
  }
  return events.filter(
    ({ user, objectRef }) => user.username.includes(":holdfast-") && objectRef?.resource !== "leases",
  );
}
