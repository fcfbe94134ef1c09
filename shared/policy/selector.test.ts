import { expect, it } from "vitest";
import { selects } from "./selector.ts";

const labels = { team: "blue", empty: "" };

it.each([
  ["team", "In", ["blue", "red"], true],
  ["team", "NotIn", ["blue"], false],
  ["tier", "In", [""], false],
  ["tier", "NotIn", ["gold"], true],
  ["empty", "Exists", undefined, true],
  ["constructor", "Exists", undefined, false],
  ["tier", "DoesNotExist", undefined, true],
] as const)("%s %s %j is %s", (key, operator, values, expected) => {
  expect(selects({ matchExpressions: [{ key, operator, values: values && [...values] }] }, labels)).toBe(expected);
});

it("needs every label, and selects everything when empty", () => {
  expect(selects({ matchLabels: { team: "blue", tier: "" } }, labels)).toBe(false);
  expect(selects({ matchLabels: labels }, labels)).toBe(true);
  expect(selects({}, undefined)).toBe(true);
});
