import { expect, it } from "vitest";
import { Throttle } from "./throttle.ts";

it("runs a flood's first task at once and its last later, whatever becomes of the first", async () => {
  const ran: string[] = [];
  const throttle = new Throttle(1, (_error, key) => ran.push(`${key} failed`));
  throttle.run("a", () => Promise.reject(new Error(String(ran.push("a first")))));
  for (let n = 0; n < 100; n++) throttle.run("a", () => ran.push(`a ${n}`));
  throttle.run("b", () => ran.push("b"));
  expect(ran).toEqual(["a first", "b"]);
  await expect.poll(() => ran, { timeout: 30_000 }).toEqual(["a first", "b", "a failed", "a 99"]);
});
