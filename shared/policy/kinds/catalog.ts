import { type Catalog, catalogResource } from "../../api/catalog.ts";
import { parseGit } from "../address.ts";
import { fault } from "../finding.ts";
import type { KindPolicy, Pull } from "./kind.ts";

/** Keys of the scope that the compiler fills itself. */
const reservedKeys = ["app", "apps", "secrets"];

export const catalogPolicy: KindPolicy<Catalog> = {
  definition: catalogResource,
  sources: (catalog) => [catalogPull(catalog, "spec.git.repoURL")],
  validate: ({ spec }) =>
    reservedKeys
      .filter((key) => key in (spec.config ?? {}))
      .map((key) => fault(`spec.config.${key}`, "is reserved: give an App's values in its spec.source.catalog.params")),
};

export function catalogPull({ spec: { git } }: Catalog, field: string, revision?: string): Pull {
  return { field, read: () => parseGit(git.repoURL, revision ?? git.ref ?? git.branch) };
}
