import { expect, it, onTestFinished } from "vitest";
import { withScratch, writeFiles } from "#shared/scratch.ts";
import { echoChart, packageSource } from "../support/packages.ts";
import { startRegistry } from "../support/registry.ts";
import { cluster, forPods, get, http, setting, statusOf, webManifests } from "./support.ts";

const apiVersion = "kubocd.kubotal.io/v1alpha1";

/** The chart runs `web`, with the greeting in its environment. */
const webChart = () => {
  const [deployment, service]: any[] = webManifests();
  deployment.spec.template.spec.containers[0].env = [{ name: "GREETING", value: "{{ .Values.greeting }}" }];
  return echoChart("web", {
    "templates/web.yaml": [deployment, service].map((object) => JSON.stringify(object)).join("\n---\n"),
  });
};

it("packs, deploys, rolls and protects a two-module package that another Release waits for", async () => {
  const registry = await startRegistry();
  onTestFinished(() => registry.stop());
  const door = await registry.door({ ...forPods, login: { username: "ci", password: "secret" } });
  const namespace = await cluster.namespace();
  const local = (path: string) => ({ local: { path } });
  const shop = packageSource({
    protected: true,
    roles: ["shop"],
    schema: { parameters: { properties: { who: { type: "string", required: true } } } },
    modules: [
      { name: "settings", source: local("chart") },
      {
        name: "web",
        source: local("web"),
        dependsOn: ["settings"],
        values: { greeting: "{{ .Context.word }} {{ .Parameters.who }}" },
      },
    ],
  });
  await withScratch(async (cwd) => {
    await writeFiles(`${cwd}/chart`, Object.entries(echoChart()));
    await writeFiles(`${cwd}/web`, Object.entries(webChart()));
    for (const source of [shop, packageSource({ name: "client", dependencies: ["shop"] })]) {
      await writeFiles(cwd, [
        ["package.yaml", JSON.stringify(source)],
        ["ca.crt", setting.pki.ca],
      ]);
      const env = { ...door.env, NODE_EXTRA_CA_CERTS: `${cwd}/ca.crt` };
      expect(
        await cluster.holdfast(["pack", "package.yaml", "-r", `${door.host}/packages`], { cwd, env }),
      ).toMatchObject({ status: 0 });
    }
  });

  const resource = (kind: string, name: string, spec: object) => ({
    apiVersion,
    kind,
    metadata: { name, namespace },
    spec,
  });
  const context = (word: string) => resource("Context", "site", { context: { word } });
  const release = (name: string, spec = {}) =>
    resource("Release", name, {
      package: { repository: `${door.host}/packages/${name}`, tag: "1", secretRef: { name: "login" } },
      ...spec,
    });
  const phaseOf = async (name: string) => (await statusOf(namespace, `release/${name}`)).phase;
  const greetings = async () =>
    (await get(namespace, "pods")).items.map((pod: any) => pod.spec.containers[0].env[0].value);

  await cluster.apply([door.secret("login", namespace), context("hello"), release("client")]);
  await expect.poll(() => phaseOf("client")).toBe("WAIT_DEPS");
  await cluster.apply(release("shop", { contexts: [{ name: "site" }], parameters: { who: "world" } }));
  await expect.poll(() => phaseOf("client")).toBe("READY");
  await expect.poll(() => http(namespace, "web:80")).toBe("hello\n");
  expect(await greetings()).toEqual(["hello world"]);

  await cluster.apply(context("goodbye"));
  await expect.poll(greetings).toEqual(["goodbye world"]);

  expect((await cluster.tryKubectl(["delete", "-n", namespace, "release/shop"])).stderr).toContain(
    "release shop is protected",
  );
  expect(await cluster.tryKubectl(["delete", "namespace", namespace])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("shop"),
  });
  await cluster.kubectl([
    "patch",
    "-n",
    namespace,
    "release/shop",
    "--type=merge",
    "-p",
    '{"spec":{"protected":false}}',
  ]);
  await cluster.kubectl(["delete", "-n", namespace, "releases", "--all"]);
  await expect.poll(greetings).toEqual([]);
});
