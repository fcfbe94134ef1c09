import fc from "fast-check";
import { expect, it } from "vitest";
import { YamlFile } from "./yaml-file.ts";

it.each([
  ["# top\nz: 0644 # mode\n\n# about a\na: 'x'\n", "a", "# top\nz: 0644 # mode\n\n# about a\na: new\n"],
  ["a: old # why\nb: [1, 2]\n", "a", "a: new # why\nb: [1, 2]\n"],
  ["a:\n    l:\n    - 1\n", "a.b.c", "a:\n    l:\n      - 1\n    b:\n        c: new\n"],
  ["a:\n  l:\n  - 1\n", "a.b", "a:\n  l:\n  - 1\n  b: new\n"],
  ["# only a comment\n", "a.b", "# only a comment\n\na:\n  b: new\n"],
  ["l:\n  - k: 1\n    j: 2\n", "a.b", "l:\n  - k: 1\n    j: 2\na:\n  b: new\n"],
  ["a: {}\n", "a.b", "a:\n  b: new\n"],
  ["a: # none yet\nz: 1\n", "a.b", "a:\n  # none yet\n  b: new\nz: 1\n"],
  ["x: &x {k: 1}\na: *x\n", "a.b", "x: &x {k: 1}\na:\n  k: 1\n  b: new\n"],
  ["x: &x {m: {k: 1}}\na:\n  <<: *x\n", "a.m.b", "x: &x {m: {k: 1}}\na:\n  <<: *x\n  m:\n    k: 1\n    b: new\n"],
])("sets a key in %j", (text, key, expected) => {
  const file = new YamlFile("config.yaml", text);
  file.set(key.split("."), "new");
  expect(file.text).toBe(expected);
});

it("reads back whatever it has written, also after a later edit", () => {
  const scalar = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.constantFrom("1.10", "true", "null", "", "a\nb\n", " x"),
    fc.integer(),
    fc.boolean(),
  );
  const key = fc.constantFrom("a", "on", "8080", "__proto__", "a b", "null");
  const property = fc.property(key, fc.oneof(scalar, fc.array(scalar)), (name, value) => {
    const file = new YamlFile("config.yaml", "apps:\n");
    file.set(["apps", name], value);
    file.set(["apps", "later"], 1);
    expect(new YamlFile("config.yaml", file.text).get("apps", name)).toEqual(value);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
