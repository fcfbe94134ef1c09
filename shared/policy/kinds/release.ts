import { contextResource } from "../../api/context.ts";
import { type Release, releaseResource } from "../../api/release.ts";
import type { PackageReference } from "../../api/release-package.ts";
import { locatePackage, pullFaults } from "../../release/redirect.ts";
import { faultIn } from "../finding.ts";
import { type KindPolicy, readRights } from "./kind.ts";

export const releasePolicy: KindPolicy<Release> = {
  definition: releaseResource,
  actsAsAccount: true,
  rendersMetadata: true,

  sources({ spec }, { flags, settings }, revision) {
    const locate = () => locatePackage(atRevision(spec.package, revision), settings.packageRedirects);
    const insecureFault = () =>
      locate().redirected || flags.allowReleaseInsecureSource
        ? undefined
        : "Release.spec.package.insecure is not allowed without a matching packageRedirect";
    return [{ field: "spec.package.repository", read: () => locate().source, insecureFault }];
  },

  validate: ({ spec }) => pullFaults(spec.package, "spec.package").map(faultIn),

  rights: (release) => readRights(release, "spec.contexts", contextResource, release.spec.contexts),

  protection({ metadata: { name }, status }) {
    if (!status?.printProtected) {
      return `release ${name} may be protected by its package, and the controller has not computed its protection yet: set spec.protected to false to delete it anyway`;
    }
    return status.protected ? `release ${name} is protected` : undefined;
  },
};

/** A revision is a tag, a digest, or `tag@digest`. */
function atRevision(reference: PackageReference, revision: string | undefined): PackageReference {
  if (revision === undefined) return reference;
  const repository = reference.repository.replace(/@[^/]*$/, "");
  if (revision.startsWith("sha256:")) return { ...reference, repository: `${repository}@${revision}`, tag: undefined };
  return { ...reference, repository, tag: revision };
}
