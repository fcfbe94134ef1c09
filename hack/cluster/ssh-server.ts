import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { userInfo } from "node:os";
import { join } from "node:path";
import { run } from "../run.ts";
import { Daemon } from "./daemon.ts";
import { reservePort } from "./ports.ts";

export interface SshHost {
  /** Add a repository's absolute path. */
  url: string;
  knownHosts: string;
  /** Private keys: `plain` and `locked` are let in, `stranger` is not. */
  keys: Record<"plain" | "locked" | "stranger", string>;
  /** Of the `locked` key. */
  passphrase: string;
  stop: () => Promise<void>;
}

const sshd = "/usr/sbin/sshd";

/** sshd runs every command through the user's login shell, which an account such as `nobody` lacks. */
export const canServeSsh: boolean = existsSync(sshd) && !/\/(nologin|false)$/.test(userInfo().shell ?? "");

/** A real OpenSSH server on loopback, as the current user, that runs nothing but git's own commands. */
export async function serveSsh(dir: string): Promise<SshHost> {
  await mkdir(dir, { recursive: true });
  const passphrase = "open $sesame";
  const generate = async (name: string, lock = "") => {
    await run("ssh-keygen", ["-q", "-t", "ed25519", "-a", "1", "-C", "", "-N", lock, "-f", join(dir, name)]);
    return { key: await readFile(join(dir, name), "utf8"), pub: await readFile(join(dir, `${name}.pub`), "utf8") };
  };
  const [host, plain, locked, stranger] = await Promise.all([
    generate("host"),
    generate("plain"),
    generate("locked", passphrase),
    generate("stranger"),
  ]);
  await writeFile(join(dir, "authorized_keys"), plain.pub + locked.pub);

  const port = await reservePort();
  const config = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${join(dir, "host")}`,
    `AuthorizedKeysFile ${join(dir, "authorized_keys")}`,
    "AuthenticationMethods publickey",
    'ForceCommand git shell -c "$SSH_ORIGINAL_COMMAND"',
    "DisableForwarding yes",
    "StrictModes no",
    "PidFile none",
  ];
  await writeFile(join(dir, "sshd_config"), `${config.join("\n")}\n`);
  // Only root's sshd separates privileges, and it expects its service unit to have made this folder.
  if (userInfo().uid === 0) await mkdir("/run/sshd", { recursive: true });
  const daemon: Daemon = new Daemon({
    command: [sshd, "-D", "-e", "-f", join(dir, "sshd_config")],
    log: join(dir, "sshd.log"),
    ready: async () => daemon.logs().includes("Server listening"),
  });
  await daemon.start();
  return {
    url: `ssh://${userInfo().username}@127.0.0.1:${port}`,
    knownHosts: `[127.0.0.1]:${port} ${host.pub}`,
    keys: { plain: plain.key, locked: locked.key, stranger: stranger.key },
    passphrase,
    stop: () => daemon.kill(),
  };
}
