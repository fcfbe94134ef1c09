import { expect, it } from "vitest";
import { program } from "./program.ts";

it("finds every command without loading them all", async () => {
  const all = (await program()).commands;
  for (const name of all.flatMap((command) => [command.name(), ...command.aliases()])) {
    const loaded = (await program(name)).commands;
    expect(loaded.flatMap((command) => [command.name(), ...command.aliases()])).toContain(name);
    expect(loaded.length, name).toBeLessThan(all.length);
  }
});
