import { expect, it } from "vitest";
import { answerTo } from "#shared/operations.ts";
import { progressOf } from "./outcome.ts";

const ours = { kind: "Sync", initiatedAt: "2030-01-01T00:00:00.001Z" } as const;
const later = { kind: "Rollback", initiatedAt: "2030-01-01T00:00:00.002Z", triggeredBy: "on-call" };
const answered = (phase: string) => ({
  operationState: { ...ours, phase, message: "news" },
  lastHandledOperation: ours.initiatedAt,
});
const working = { conditions: [{ type: "Reconciling" }] };
const rolling = { healthStatus: "Progressing", healthReason: "1/2 ready" };

it.each([
  [
    "an earlier operation's success",
    ours,
    { operationState: { ...later, phase: "Succeeded" } },
    { waiting: expect.stringContaining("not taken up") },
  ],
  ["a running one", ours, answered("Running"), { waiting: "news" }],
  ["a wait for a dependency", ours, { ...answered("Held"), ...working }, { waiting: "news" }],
  ["a wait for a person", ours, { ...answered("Held"), pending: {} }, { done: { result: "is waiting" } }],
  ["a rollout", ours, { ...answered("Succeeded"), ...rolling, ...working }, { waiting: "news; 1/2 ready" }],
  ["an Ingress with no address", ours, { ...answered("Succeeded"), ...rolling }, { done: { result: "succeeded" } }],
  ["a crash", ours, { ...answered("Succeeded"), healthStatus: "Degraded" }, { done: { result: "left it unhealthy" } }],
  ["an answer that outlives the request", later, answered("Failed"), { done: { result: "failed" } }],
  [
    "a later operation",
    later,
    {},
    { done: { result: "was replaced", message: expect.stringContaining("Rollback by on-call") } },
  ],
])("follows %s", (_name, operation, status, progress) => {
  const resource: any = { spec: { operation }, status };
  expect(progressOf(resource, ours, answerTo(resource, ours))).toMatchObject(progress);
});

it("counts an approval as done when its render is applied, though the next hold has taken its place", () => {
  const approval = { ...ours, kind: "Approve", objectHash: "sha256:1" } as const;
  const status = { operationState: { kind: "Sync", phase: "Held" }, lastHandledOperation: ours.initiatedAt };
  const applied = (objectHash: string): any => ({ spec: { operation: approval }, status: { ...status, objectHash } });
  expect(answerTo(applied("sha256:1"), approval)).toMatchObject({ phase: "Succeeded" });
  expect(answerTo(applied("sha256:0"), approval)).toBe("Replaced");
});
