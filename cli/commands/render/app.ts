import { type App, appResource } from "#shared/api/app.ts";
import { parseResource } from "#shared/api/parse.ts";
import type { KubeObject } from "#shared/kube/object.ts";
import { placeObjects } from "#shared/render/place.ts";
import type { Rendered } from "#shared/render/rendered.ts";
import { renderCatalogApp } from "./app-catalog.ts";
import { renderChartApp } from "./app-chart.ts";
import { renderGitApp } from "./app-git.ts";
import { renderImageApp } from "./app-image.ts";
import type { Offline } from "./offline.ts";

/** By `spec.source.type`. Objects that name no namespace go to the destination. */
const sources: Record<App["spec"]["source"]["type"], (app: App, offline: Offline) => Promise<Rendered>> = {
  Git: renderGitApp,
  Catalog: renderCatalogApp,
  Image: renderImageApp,
  HelmChart: renderChartApp,
};

export async function renderApp(manifest: KubeObject, offline: Offline): Promise<Rendered> {
  const app: App = parseResource(appResource, manifest, offline.namespace);
  const { source, destination } = app.spec;
  const rendered = await sources[source.type](app, offline);
  return { ...rendered, objects: placeObjects(rendered.objects, destination.namespace) };
}
