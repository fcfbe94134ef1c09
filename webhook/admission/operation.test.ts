import fc from "fast-check";
import { expect, it } from "vitest";
import { stampOperation } from "./operation.ts";

const operation = fc.record(
  {
    kind: fc.constantFrom("Sync", "Deploy", "Approve"),
    id: fc.constantFrom("a", "b"),
    initiatedAt: fc.constantFrom("2030-01-01T00:00:00Z", "2030-01-02T00:00:00Z"),
    revision: fc.constantFrom("r1", "r2"),
    objectHash: fc.constantFrom("held", "other"),
    triggeredBy: fc.constantFrom("boss", "webhook:github", "earlier"),
  },
  { requiredKeys: ["kind"] },
);
const holding = (operation: unknown) => ({
  apiVersion: "v1",
  kind: "App",
  metadata: { name: "a" },
  spec: { operation },
  status: { pending: { objectHash: "held" } },
});
const stamps = (user: string, time: number) => ({
  user,
  isController: false,
  now: new Date(time),
  newId: `id-${time}`,
});

it("stamps once, never in another's name, and never swaps the hash that an approver named", () => {
  const property = fc.property(fc.option(operation), operation, (earlier, asked) => {
    const stored = earlier && stampOperation(holding(earlier), undefined, stamps("earlier", 1));
    const old = stored ? holding(stored) : undefined;
    const stamped = stampOperation(holding(asked), old, stamps("author", 2));

    expect(stampOperation(holding(stamped), old, stamps("author", 3))).toEqual(stamped);
    if (stamped.triggeredBy !== "author") expect(stamped).toEqual(stored);
    expect(stamped).toMatchObject({ kind: asked.kind, id: expect.any(String), initiatedAt: expect.any(String) });
    if (asked.objectHash) expect(stamped.objectHash).toBe(asked.objectHash);
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
