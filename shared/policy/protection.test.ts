import { expect, it } from "vitest";
import { releaseResource } from "../api/release.ts";
import { deployableResources } from "../api/resources.ts";
import { protectableResources, protectionOf } from "./protection.ts";

const { apiVersion, kind } = releaseResource;
const computed = (isProtected: boolean) => ({ protected: isProtected, printProtected: isProtected ? "X" : "-" });

it.each([
  [true, computed(false), "release db is protected"],
  [false, computed(true), undefined],
  [false, {}, undefined],
  [undefined, computed(true), "release db is protected"],
  [undefined, computed(false), undefined],
  [undefined, { protected: false }, expect.stringContaining("has not computed its protection yet")],
])("a Release with protected: %s and status %j", (isProtected, status, refusal) => {
  const release = { apiVersion, kind, metadata: { name: "db" }, spec: { protected: isProtected }, status };
  expect(protectionOf(release)).toEqual(refusal);
});

it("covers every deployable kind, and Context", () => {
  const kinds = [...deployableResources.map((resource) => resource.kind), "Context"];
  expect(protectableResources.map((resource) => resource.kind).sort()).toEqual(kinds.sort());
  for (const { apiVersion, kind } of protectableResources) {
    const object = { apiVersion, kind, metadata: { name: "a" }, spec: { protected: true } };
    expect(protectionOf(object)).toBe(`${kind.toLowerCase()} a is protected`);
    expect(
      protectionOf({ ...object, metadata: { name: "a", deletionTimestamp: "2030-01-01T00:00:00Z" } }),
    ).toBeUndefined();
  }
});
