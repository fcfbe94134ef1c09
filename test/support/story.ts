import { cluster } from "./index.ts";
import type { GitApp } from "./sync.ts";

/** What the controller made and deleted, in order. */
export async function story({ namespace }: GitApp) {
  return (await cluster.audit(namespace))
    .filter(
      ({ user, objectRef, requestURI }) =>
        user.username.endsWith(":holdfast-controller") &&
        objectRef?.namespace === namespace &&
        !requestURI.includes("dryRun"),
    )
    .filter(
      ({ verb, objectRef, responseStatus }) =>
        verb === "delete" || (responseStatus?.code === 201 && objectRef?.resource !== "events"),
    )
    .map(({ verb, objectRef }) => `${verb === "delete" ? "-" : "+"}${objectRef?.name}`);
}
