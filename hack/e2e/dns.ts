import { createSocket } from "node:dgram";
import { once } from "node:events";
import { dig } from "#shared/json.ts";
import type { KubeClient } from "#shared/kube/client.ts";
import { podKind, serviceKind } from "#shared/kube/kinds.ts";

const headerBytes = 12;
const typeA = 1;

/** Stands in for CoreDNS, of which there is no image here: it answers for `NAME.NAMESPACE.svc.cluster.local`, in IPv4. */
export async function serveDns(address: string, client: KubeClient): Promise<void> {
  const socket = createSocket("udp4").on("message", (query, peer) => {
    // A query that gets no answer is sent again.
    answer(query, client).then(
      (reply) => socket.send(reply, peer.port, peer.address),
      () => {},
    );
  });
  await once(socket.bind(53, address), "listening");
}

async function answer(query: Buffer, client: KubeClient): Promise<Buffer> {
  const labels: string[] = [];
  let at = headerBytes;
  for (let length = query.readUInt8(at++); length > 0; at += length, length = query.readUInt8(at++)) {
    labels.push(query.toString("ascii", at, at + length));
  }
  const addresses = await addressesOf(labels.join("."), client);
  const answers = query.readUInt16BE(at) === typeA ? (addresses ?? []) : [];
  const flags = [0x85, addresses ? 0x80 : 0x83]; // An authoritative reply: no error, or no such name.
  const header = [...query.subarray(0, 2), ...flags, 0, 1, 0, answers.length, 0, 0, 0, 0];
  // Each record points back at the question's name, is of class IN, and may not be cached.
  const records = answers.flatMap((ip) => [
    0xc0,
    headerBytes,
    0,
    typeA,
    0,
    1,
    0,
    0,
    0,
    0,
    0,
    4,
    ...ip.split(".").map(Number),
  ]);
  return Buffer.from([...header, ...query.subarray(headerBytes, at + 4), ...records]);
}

async function addressesOf(host: string, client: KubeClient): Promise<string[] | undefined> {
  const [, name, namespace] = /^([^.]+)\.([^.]+)\.svc\.cluster\.local$/.exec(host) ?? [];
  const service = name ? await client.get({ ...serviceKind, namespace, name }) : undefined;
  if (!service) return undefined;
  const {
    externalName,
    clusterIP,
    selector = {},
  } = service.spec as { externalName?: string; clusterIP: string; selector?: object };
  if (externalName) return addressesOf(externalName, client);
  if (clusterIP !== "None") return [clusterIP];
  const labelSelector = Object.entries(selector)
    .map((pair) => pair.join("="))
    .join();
  const pods = await client.list(podKind, { namespace, labelSelector, fieldSelector: "status.phase=Running" });
  return pods.map((pod) => String(dig(pod, "status", "podIP")));
}
