import { describe, expect, it } from "vitest";
import { parseGit } from "../address.ts";
import { Budget } from "./cost.ts";
import { CelSource, compileCondition, compileMessage, toCel } from "./expression.ts";

const object = {
  items: Array.from({ length: 200 }, (_, index) => index),
  keys: Object.fromEntries(Array.from({ length: 5000 }, (_, index) => [`k${index}`, index])),
  text: `${"a".repeat(5000)}!`,
  digits: "1".repeat(5000),
  constructor: "a plain key",
};
const variables = {
  object: toCel(object),
  namespaceObject: null,
  source: new CelSource(parseGit("https://git.example.com/acme/app.git", "main")),
};
const evaluate = (text: string) => compileCondition(text)(variables, new Budget(1_000_000));

describe("compiling", () => {
  it.each([
    ["source.host ==", "line 1, column 15: Unexpected token: EOF"],
    ["true &&\n  source.hots == 'a'", "line 2, column 10: No such key: hots"],
    ["source.port == '443'", "line 1, column 1: no such overload: int == string"],
    ["request.name == 'a'", "line 1, column 1: Unknown variable: request"],
    ["source.host", "line 1, column 1: must give a boolean, not string"],
    ["object.spec.protected", 'add "== true"'],
    ["source.host.matches('(?=a)')", "line 1, column 21: error parsing regexp"],
    ["source.port.matches('4')", "expected a string, not int"],
    ["_meter(0)", "no matching overload"],
    [`${"(".repeat(500)}true${")".repeat(500)}`, "maxDepth"],
  ])("refuses %j", (text, message) => {
    expect(() => compileCondition(text)).toThrow(message);
  });

  it("refuses a message that is no string", () => {
    expect(() => compileMessage("source.port")).toThrow("must give a string, not int");
  });
});

describe("evaluating", () => {
  it.each([
    "source.host in ['git.example.com'] && source.port == 443 && !source.pinned",
    "has(source.ref) && source.?ref.orValue('') == 'main' && source['path'] == 'acme/app'",
    "object.constructor == 'a plain key'",
    "object.items.all(a, object.items.exists(b, a == b))",
    // JavaScript's own engine has no inline flags, and would never finish the second.
    "source.host.matches('(?i)^GIT')",
    "!object.text.matches('^(a+)+$') && !matches(object.text, '^(a+)+$')",
  ])("holds: %s", (text) => {
    expect(evaluate(text)).toBe(true);
  });

  it("reports an error in one line", () => {
    expect(() => evaluate("object.missing == 1")).toThrow(/^No such key: missing$/);
  });

  const doubled = (seed: string, twice: string) => `[${seed}]${`.map(x, ${twice})`.repeat(40)}`;
  it.each([
    ["nested loops", "object.items.all(a, object.items.all(b, object.items.all(c, object.items.all(d, true))))"],
    ["loops behind || true", "object.items.all(a, object.items.all(b, object.items.all(c, true))) || true"],
    ["errors in loops", "object.items.all(a, object.items.all(b, object.missing == 1 || true))"],
    ["loops over a large map", "object.keys.all(a, object.keys.exists(b, true))"],
    ["a doubling string", `${doubled("'ab'", "x + x")}.size() > 0`],
    ["values built from shared parts", `${doubled("dyn(1)", "dyn([x, x])")} == ${doubled("dyn(1)", "dyn([x, x])")}`],
    ["a product of strings", "object.text.split('').join(object.text).size() > 0"],
    ["patterns in a loop", "object.items.all(a, !object.text.matches('(a|b){100}c'))"],
    ["a long duration", "duration(object.digits) > duration('1s')"],
    ["time zones in a loop", "object.keys.all(a, timestamp(0).getHours('Europe/Paris') >= 0)"],
  ])("stops %s", (_, text) => {
    expect(() => evaluate(text)).toThrow("does too much work");
  });
});
