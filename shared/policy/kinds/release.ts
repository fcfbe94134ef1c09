import { contextResource } from "../../api/context.ts";
import { type Release, releaseResource } from "../../api/release.ts";
import { groupOf } from "../../kube/object.ts";
import { foreignDependencies, overrideFaults, overridesOf } from "../../release/overrides.ts";
import { parameterFaults } from "../../release/parameters.ts";
import { atRevision, locatePackage, pullFaults } from "../../release/redirect.ts";
import { fault, faultIn, warning } from "../finding.ts";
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

  validate({ spec }, { settings }) {
    const known = settings.onFailureStrategies.map(({ name }) => name);
    // Only a warning, as the Config that defines it may be next in the same apply.
    const undefinedStrategies = overridesOf(spec).flatMap(
      ({ field, onFailureStrategy, strategy = onFailureStrategy }) =>
        strategy && !known.includes(strategy) ? warning(field, `no Config defines the strategy '${strategy}'`) : [],
    );
    return [
      ...[...pullFaults(spec.package, "spec.package"), ...overrideFaults(spec)].map(faultIn),
      ...parameterFaults(spec.parameters).map((cause) => fault("spec.parameters", cause)),
      ...undefinedStrategies,
    ];
  },

  rights: (release) => [
    ...readRights(release, "spec.contexts", contextResource, release.spec.contexts),
    // A module's name does not tell which Release holds it, so the right is asked for all in that namespace.
    ...foreignDependencies(release).map(({ field, namespace }) => ({
      verb: "get",
      group: groupOf(releaseResource),
      resource: releaseResource.plural,
      namespace,
      field,
      purpose: "a reference to another namespace",
    })),
  ],

  protection({ metadata: { name }, status }) {
    if (!status?.printProtected) {
      return `release ${name} may be protected by its package, and the controller has not computed its protection yet: set spec.protected to false to delete it anyway`;
    }
    return status.protected ? `release ${name} is protected` : undefined;
  },
};
