import fc from "fast-check";
import { expect, it } from "vitest";
import { canonicalJson, sameJson } from "./json.ts";

it.each([
  [{ a: 1, b: [2] }, { b: [2], a: 1 }, true],
  [{ a: undefined }, {}, true],
  [undefined, null, true],
  [{ a: null }, {}, false],
  [{ a: null }, { b: null }, false],
  [{ constructor: null }, {}, false],
  [[], {}, false],
  [[1, 2], [2, 1], false],
  [1, "1", false],
])("takes %j and %j for the same JSON: %s", (a, b, same) => {
  expect([sameJson(a, b), sameJson(b, a)]).toEqual([same, same]);
});

it("calls two values the same exactly when their canonical text is", () => {
  const key = fc.constantFrom("a", "b", "constructor");
  const value = fc.anything({ key, values: [fc.constantFrom(undefined, null, 0, "", false)], maxKeys: 2, maxDepth: 2 });
  const agrees = fc.property(value, value, (a, b) => sameJson(a, b) === (canonicalJson(a) === canonicalJson(b)));
  expect(fc.check(agrees, { seed: 1, numRuns: 5000 }).counterexample).toBeNull();
});
