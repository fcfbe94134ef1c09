import { expect, it } from "vitest";
import { memoize } from "./memoize.ts";

it("computes a text once, until newer ones have pushed it out", () => {
  const computed: string[] = [];
  const lettersOf = memoize(2, (text) => (computed.push(text), text.split("")));
  const results = ["a", "b", "a", "c", "b", "a"].map(lettersOf);
  expect(results.flat().join("")).toBe("abacba");
  expect(computed).toEqual(["a", "b", "c", "a"]);
});
