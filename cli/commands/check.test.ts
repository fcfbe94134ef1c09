import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { afterAll, afterEach, expect, it, vi } from "vitest";
import { inProject } from "../../hack/paths.ts";
import { addCheck } from "./check.ts";

const dir = await mkdtemp(join(tmpdir(), "holdfast-check-"));
afterAll(() => rm(dir, { recursive: true }));
afterEach(() => vi.restoreAllMocks());

async function check(objects: object[], ...args: string[]) {
  const file = join(dir, "in.yaml");
  await writeFile(file, objects.map((object) => JSON.stringify(object)).join("\n---\n"));
  let [stdout, stderr] = ["", ""];
  vi.spyOn(process.stdout, "write").mockImplementation((text) => Boolean((stdout += String(text))));
  vi.spyOn(console, "error").mockImplementation((text) => (stderr += `${text}\n`));
  const program = new Command();
  addCheck(program);
  await program.parseAsync(["check", "-f", file, ...args], { from: "user" });
  const status = process.exitCode ?? 0;
  process.exitCode = undefined;
  return { status, stdout: stdout.replaceAll(`${dir}/`, ""), stderr };
}

const app = (source: object, metadata = {}) => ({
  apiVersion: "cd.wardn.space/v1alpha1",
  kind: "App",
  metadata: { name: "web", ...metadata },
  spec: { source, destination: { namespace: "web" } },
});
const git = (repoURL: string, more = {}) => ({ type: "Git", git: { repoURL, ...more } });
const image = (repository: string, tag: string, more = {}) => ({ type: "Image", image: { repository, tag, ...more } });
const chart = (version: string) => ({
  type: "HelmChart",
  helmChart: { repoURL: "https://c.example", chart: "db", version },
});
const kubocd = (kind: string, spec: object, namespace?: string) => ({
  apiVersion: "kubocd.kubotal.io/v1alpha1",
  kind,
  metadata: { name: "one", namespace },
  spec,
});
const namespace = (labels: object) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name: "default", labels } });

it("admits a good App, in the namespace of -n", async () => {
  expect(await check([app(git("https://h.example/a"))], "-n", "shop")).toEqual({
    status: 0,
    stdout: "App shop/web admitted\n",
    stderr: "",
  });
});

it("refuses what the API server would, with file and line", async () => {
  const twoBlocks = app({ ...image("a", "1"), ...git("https://h.example/a") });
  const misspelled = app(git("https://h.example/a", { brunch: "b" }), { name: "Web" });
  const { status, stdout } = await check([twoBlocks, misspelled, { ...twoBlocks, kind: "Ap" }]);
  expect(status).toBe(1);
  expect(stdout.split("\n")).toEqual([
    "App default/web refused (in.yaml:1)",
    expect.stringContaining("  - spec.source: exactly one source block"),
    "App default/Web refused (in.yaml:3)",
    expect.stringContaining("  - metadata.name: must be lower-case"),
    "  - spec.source.git.brunch: unknown field",
    "Ap default/web refused (in.yaml:5)",
    expect.stringContaining("this group has App in cd.wardn.space/v1alpha1"),
    "",
  ]);
});

it("lifts the refusal of insecure sources by each flag's own scope, or by a redirect", async () => {
  const release = kubocd("Release", { package: { repository: "r.example/p", tag: "1", insecure: true } });
  const both = [app(git("http://h.example/a")), release];
  const admitted = async (objects: object[], ...args: string[]) =>
    JSON.parse((await check(objects, "-o", "json", ...args)).stdout).map((verdict: any) => verdict.admitted);
  expect(await admitted(both)).toEqual([false, false]);
  expect(await admitted(both, "--allowReleaseInsecureSource=true")).toEqual([false, true]);
  expect(await admitted(both, "--allow-insecure-sources")).toEqual([true, true]);

  const config = kubocd("Config", { packageRedirects: [{ oldPrefix: "r.example/", insecure: true }] }, "kubocd");
  expect(await admitted([release, config])).toEqual([true, true]);
  expect(await admitted([release, config], "--config-namespace", "other")).toEqual([false, true]);
});

it("takes a registryRef's host from a Secret in the files", async () => {
  const stringData = { ".dockerconfigjson": JSON.stringify({ auths: { "http://r.example": {} } }) };
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "login" }, stringData };
  const { stdout } = await check([app(image("api", "1", { registryRef: "login" })), secret]);
  expect(stdout).toContain("oci://r.example/api is insecure");
});

it("refuses a password in a repository while its registryRef is still absent", async () => {
  const { stdout } = await check([app(image("me:canary@r.example/api", "1", { registryRef: "login" }))]);
  expect(stdout).toContain("holds a password");
  expect(stdout).not.toContain("canary");
});

it("confines resources with no account to --privileged-namespaces", async () => {
  const objects = [app(git("https://h.example/a"))];
  expect((await check(objects, "--privileged-namespaces", "ops")).stdout).toContain("spec.serviceAccountName:");
  expect((await check(objects, "--privileged-namespaces", "ops,default")).status).toBe(0);
});

it("does not pass in silence when there is nothing to check", async () => {
  await expect(check([])).rejects.toThrow("no objects to check");
  expect((await check([namespace({})])).stderr).toContain("nothing was checked");
});

const production = { environment: "production" };
it.each([
  ["trusted-hosts", {}, image("ghcr.io/example/api", "1"), undefined],
  ["trusted-hosts", {}, image("ghcr.io/other/api", "1"), "use the example organisation"],
  ["trusted-hosts", {}, image("nginx", "1"), "docker.io is not a company host"],
  ["pinned-in-production", {}, git("https://h.example/a"), undefined],
  ["pinned-in-production", production, git("https://h.example/a"), "name a full commit"],
  ["pinned-in-production", production, git("https://h.example/a", { ref: "a".repeat(40) }), undefined],
  ["pinned-in-production", production, chart("1.2.3"), undefined],
  ["pinned-in-production", production, chart("^1.2.3"), "name an exact chart version"],
  ["team-paths", { team: "blue" }, git("git@h.example:blue/a.git"), undefined],
  ["team-paths", { team: "blue" }, git("git@h.example:blueprint/a.git"), "use a repository below blue/"],
])("examples/policies/%s does what it says (%#)", async (name, labels, source, fault) => {
  const { status, stdout } = await check(
    [namespace(labels), app(source)],
    "-f",
    inProject(`examples/policies/${name}.yaml`),
  );
  expect(stdout).toContain(fault ?? "App default/web admitted");
  expect(status).toBe(fault ? 1 : 0);
});

it("prints a Warn policy's message, and passes", async () => {
  const { status, stderr } = await check(
    [app(image("nginx", "latest"))],
    "-f",
    inProject("examples/policies/no-latest.yaml"),
  );
  expect(status).toBe(0);
  expect(stderr).toMatch(/^warning: App default\/web: .*the tag latest/);
});
