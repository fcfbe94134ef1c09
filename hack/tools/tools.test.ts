import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdir, mkdtemp, readdir, rm, symlink, writeFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { create } from "tar";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { run } from "../run.ts";
import { toolPath } from "./index.ts";
import { type Pin, pins } from "./pins.ts";

const script = (version: string) => `#!/bin/sh\necho v${version}\n`;
const sha256 = (content: string | Buffer) => createHash("sha256").update(content).digest("hex");

let dir: string;
let maker: Server;
let published: Record<string, string | Buffer>;
let requests: string[];

beforeEach(async () => {
  dir = await mkdtemp(join(tmpdir(), "holdfast-tools-"));
  await mkdir(join(dir, "bin"));
  vi.stubEnv("PATH", join(dir, "bin"));
  vi.stubEnv("HOLDFAST_TOOLS_DIR", join(dir, "cache"));
  vi.stubEnv("no_proxy", "127.0.0.1");
  vi.spyOn(console, "error").mockImplementation(() => {});
  published = { "/helm": script("4.2.0"), "/sums": sha256(script("4.2.0")) };
  requests = [];
  maker = createServer(({ url = "" }, response) => {
    requests.push(url);
    response.writeHead(url in published ? 200 : 404).end(published[url]);
  });
  await once(maker.listen(0, "127.0.0.1"), "listening");
});

afterEach(async () => {
  vi.unstubAllEnvs();
  maker.close().closeAllConnections();
  await rm(dir, { recursive: true });
});

function helm(file = "helm", member?: string): Promise<string> {
  const base = `http://127.0.0.1:${(maker.address() as AddressInfo).port}`;
  const pin: Pin = { ...pins.helm, download: () => ({ url: `${base}/${file}`, checksums: `${base}/sums`, member }) };
  return toolPath("helm", pin);
}

const install = (name: string, text: string) => writeFile(join(dir, "bin", name), text, { mode: 0o755 });

it("takes a tool from PATH when its version fits", async () => {
  await install("helm", script("4.3.1"));
  expect(await helm()).toBe(join(dir, "bin/helm"));
  expect(requests).toEqual([]);
});

it("passes over a tool on PATH of another version", async () => {
  await install("helm", script("3.21.4"));
  expect(await run(await helm(), [])).toBe("v4.2.0\n");
});

it.each(["micromamba", "mamba", "conda"])("asks %s for the pinned package before any download", async (installer) => {
  await install(installer, `#!/bin/sh\n/bin/mkdir "$5" && echo "$@" >"${dir}/asked"\n`);
  expect(await helm()).toBe(join(dir, "cache/conda-kubernetes-helm-4.2.0/bin/helm"));
  expect(await run("/bin/cat", [join(dir, "asked")])).toContain("--channel conda-forge kubernetes-helm=4.2.0");
  expect(requests).toEqual([]);
});

it("unpacks an archive whose digest is in its maker's list", async () => {
  await mkdir(join(dir, "linux"));
  await writeFile(join(dir, "linux/helm"), script("4.2.0"));
  const archive = await create({ cwd: dir, gzip: true }, ["linux"]).concat();
  published = { "/helm.tar.gz": archive, "/sums": `${sha256("")}  other.tar.gz\n${sha256(archive)} *helm.tar.gz\r\n` };
  expect(await run(await helm("helm.tar.gz", "linux/helm"), [])).toBe("v4.2.0\n");
});

it.each([
  ["a download that was altered", { "/helm": script("6.6.6") }, /its maker published/],
  ["a list that lacks the file", { "/sums": `${sha256(script("4.2.0"))}  other\n` }, /lists no SHA-256 for helm/],
])("refuses %s, and caches nothing", async (_, change, message) => {
  Object.assign(published, change);
  await expect(helm()).rejects.toThrow(message);
  expect(await readdir(join(dir, "cache"))).toEqual([]);
});

it("names a release that is missing", async () => {
  delete published["/helm"];
  await expect(helm()).rejects.toThrow(/\/helm: HTTP 404/);
});

it("downloads once, however many ask at a time", async () => {
  const paths = await Promise.all([helm(), helm(), helm(), helm()]);
  expect(new Set([...paths, await helm()]).size).toBe(1);
  expect(requests).toEqual(["/sums", "/helm"]);
});

it("breaks the lock of a process that died", async () => {
  await mkdir(join(dir, "cache"));
  await symlink((await run("/bin/sh", ["-c", "echo $$"])).trim(), join(dir, "cache/lock"));
  expect(await run(await helm(), [])).toBe("v4.2.0\n");
});
