import { randomBytes } from "node:crypto";
import { cp, mkdir, readFile, rename, rm, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { run } from "../run.ts";
import type { GitHost, Serving } from "./git-server.ts";
import { type Manifests, manifestText } from "./manifests.ts";

/** By path: text, bytes, objects to write as YAML, `link(target)`, `copyOf(folder)`, or `null` to remove it. */
export type Files = Record<string, Manifests | Uint8Array | Maker | null>;
type Maker = (path: string) => Promise<void>;

export function link(target: string): Maker {
  return (path) => symlink(target, path);
}

export function copyOf(source: string): Maker {
  return (path) => cp(source, path, { recursive: true });
}

/** The caller's own configuration (signing, hooks, line endings) must not shape a test's commits. */
export const isolatedGit: NodeJS.ProcessEnv = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Holdfast",
  GIT_AUTHOR_EMAIL: "holdfast@example.com",
  GIT_COMMITTER_NAME: "Holdfast",
  GIT_COMMITTER_EMAIL: "holdfast@example.com",
};

/** A served repository with a work tree. There is no push: a commit, branch or tag is served as soon as it is made. */
export class Repo {
  readonly url: string;
  readonly insecureUrl: string;
  /** The work tree. */
  readonly dir: string;
  readonly gitDir: string;

  constructor(host: GitHost, name: string) {
    this.url = `${host.url}/${name}.git`;
    this.insecureUrl = `${host.insecureUrl}/${name}.git`;
    this.dir = join(host.root, name);
    this.gitDir = `${this.dir}.git`;
  }

  /** An empty repository, on the branch `main`. */
  static async create(host: GitHost, name = `repo-${randomBytes(4).toString("hex")}`): Promise<Repo> {
    const repo = new Repo(host, name);
    await mkdir(repo.dir, { recursive: true });
    await repo.git("init", "--quiet", "--template=", "--initial-branch=main", `--separate-git-dir=${repo.gitDir}`);
    return repo;
  }

  /** Changes these files, leaves the others, and gives the commit's full hash. */
  async commit(files: Files, message = "Change the manifests"): Promise<string> {
    for (const [name, content] of Object.entries(files)) await put(join(this.dir, name), content);
    await this.git("add", "--all", "--force");
    await this.git("commit", "--quiet", "--allow-empty", "--message", message);
    return this.head();
  }

  head(): Promise<string> {
    return this.git("rev-parse", "HEAD");
  }

  async git(...args: string[]): Promise<string> {
    return (await run("git", args, { cwd: this.dir, env: isolatedGit })).trim();
  }

  /** Makes the server demand a password or answer 503; `{}` puts it back. */
  async serve(serving: Serving): Promise<void> {
    await writeFile(join(this.gitDir, "serving.next"), JSON.stringify(serving));
    await rename(join(this.gitDir, "serving.next"), join(this.gitDir, "serving.json"));
  }

  /** Every request so far, such as `GET /info/refs`. */
  async requests(): Promise<string[]> {
    return (await readFile(join(this.gitDir, "requests.log"), "utf8").catch(() => "")).split("\n").filter(Boolean);
  }
}

async function put(path: string, content: Files[string]): Promise<void> {
  if (content === null) return rm(path, { recursive: true });
  await mkdir(dirname(path), { recursive: true });
  // Writing through an earlier link would change its target instead. A folder stays, and is copied into.
  await rm(path).catch(() => {});
  if (typeof content === "function") return (content as Maker)(path);
  return writeFile(path, content instanceof Uint8Array ? content : manifestText(content));
}
