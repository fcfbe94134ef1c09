import { type App, appResource } from "#shared/api/app.ts";
import { catalogResource } from "#shared/api/catalog.ts";
import { parseResource } from "#shared/api/parse.ts";
import type { Resource, ResourceDefinition } from "#shared/api/resource.ts";
import { configureApp, renderConfigured } from "#shared/catalog/app.ts";
import { readPackage } from "#shared/catalog/package.ts";
import { Failure } from "#shared/failure.ts";
import { groupKindOf } from "#shared/kube/object.ts";
import { catalogRepository } from "#shared/policy/kinds/catalog.ts";
import type { Rendered } from "#shared/render/rendered.ts";
import type { Offline } from "./offline.ts";
import { withRepository } from "./repository.ts";

export async function renderCatalogApp(app: App, offline: Offline): Promise<Rendered> {
  const namespace = app.metadata.namespace ?? offline.namespace;

  function find<Spec, Status>(definition: ResourceDefinition<Spec, Status>, name: string): Resource<Spec, Status> {
    const found = offline.inputs.find(
      (input) =>
        groupKindOf(input) === groupKindOf(definition) &&
        input.metadata.name === name &&
        (input.metadata.namespace ?? offline.namespace) === namespace,
    );
    if (found) return parseResource(definition, found, namespace);
    throw new Failure(
      "NotFound",
      `the ${definition.kind} ${namespace}/${name} is in none of the files: add it with -f`,
    );
  }

  const configured = await configureApp(app, {
    signal: offline.signal,
    provider: async (name) => find(appResource, name),
    async template(_, { catalogRef, template }) {
      const catalog = find(catalogResource, catalogRef);
      const { secretRef, path } = catalog.spec.git;
      const secret = secretRef && { ...secretRef, namespace };
      const source = catalogRepository(catalog);
      return {
        catalog,
        found: await withRepository(source, secret, offline, (tree) => readPackage(tree, template, path)),
      };
    },
  });
  const { objects, warnings } = await renderConfigured(configured, offline.signal);
  return {
    objects,
    warnings: [...warnings, "the values of secrets and certificates are left empty until they are applied"],
  };
}
