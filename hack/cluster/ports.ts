import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";

/**
 * A loopback port that stays ours while its server restarts. It lies below the range of outgoing connections, and
 * holding the UDP port of the same number keeps other clusters on this machine from choosing it.
 */
export async function reservePort(): Promise<number> {
  for (let attempt = 1; ; attempt++) {
    const port = randomInt(20_000, 30_000);
    const claim = createSocket("udp4").unref();
    try {
      await once(claim.bind(port, "127.0.0.1"), "listening");
      const trial = createServer().listen(port, "127.0.0.1");
      await once(trial, "listening");
      await once(trial.close(), "close");
      return port;
    } catch (error) {
      claim.close();
      if (attempt === 100) throw error;
    }
  }
}

export async function reserveAddress(): Promise<string> {
  return `127.0.0.1:${await reservePort()}`;
}
