import { expect, it } from "vitest";
import { accessFrom, loginFrom } from "./access.ts";

const base64 = (text: string) => Buffer.from(text).toString("base64");
const secret = (values: Record<string, string>) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "login", namespace: "team" },
  data: Object.fromEntries(Object.entries(values).map(([key, value]) => [key, base64(value)])),
});
const docker = (auths: object) => ({ ".dockerconfigjson": JSON.stringify({ auths }) });
const login = { username: "ci", password: "a:b" };

it.each([
  ["docker.io", docker({ "https://index.docker.io/v1/": { auth: base64("ci:a:b") } })],
  ["ghcr.io", docker({ "quay.io": { username: "other", password: "x" }, "GHCR.io:443": login })],
  ["r.example:5000", docker({ "http://r.example:5000": { auth: base64("ci:a:b\n") } })],
  ["ghcr.io", { ".dockercfg": `\uFEFF${JSON.stringify({ "ghcr.io": login })}\r\n` }],
  ["ghcr.io", { username: "ci\n", password: "a:b\r\n" }],
])("finds the login for %s in %j", (registry, values) => {
  expect(loginFrom(secret(values), registry)).toEqual(login);
});

it.each([
  [docker({ "ghcr.io.example": login, "ghcr.io:5000": login }), "has no login for ghcr.io"],
  [{ ".dockerconfigjson": "{canary" }, "does not hold valid JSON"],
  [{ password: "canary" }, "needs both username and password"],
  [{ "ca.crt": "canary" }, "has a ca.crt that is not PEM"],
  [{ token: "canary" }, "has no login and no certificate"],
])("refuses %j", (values, message) => {
  expect(() => accessFrom(secret(values), "ghcr.io")).toThrow(new RegExp(`^Secret team/login ${message}(?!.*canary)`));
});
