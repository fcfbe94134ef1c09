import { type App, appResource } from "#shared/api/app.ts";
import { parseDuration } from "#shared/duration.ts";
import type { Controller } from "../../context.ts";
import type { Kind, ResolveRequest } from "../../pipeline/kind.ts";
import { readinessTopic } from "../../runtime/topics.ts";
import type { Plan } from "../../sync/plan.ts";
import { Clusters } from "./clusters/clusters.ts";
import { unmetDependency } from "./dependencies.ts";
import { appPolicy } from "./policy.ts";
import { catalogSource } from "./sources/catalog.ts";
import { chartSource } from "./sources/chart.ts";
import { gitSource } from "./sources/git.ts";
import { imageSource } from "./sources/image.ts";
import type { AppSource } from "./sources/source.ts";

interface AppPlan extends Plan {
  url?: string;
}

export function appKind(controller: Controller): Kind<App, AppPlan> {
  const apps = controller.informer<App>(appResource);
  const clusters = new Clusters(controller.flags);
  const sources: Record<App["spec"]["source"]["type"], AppSource> = {
    Git: gitSource(controller),
    Image: imageSource(controller),
    HelmChart: chartSource(controller),
    Catalog: catalogSource(controller),
  };

  async function resolve(app: App, request: ResolveRequest): Promise<AppPlan> {
    const { source, destination } = app.spec;
    const unmet = unmetDependency(app, (key) => {
      request.dependOn(readinessTopic(appResource.kind, key));
      return apps.get(key);
    });
    if (unmet) throw unmet;
    // A cluster that is out of reach then reads like a source that is: nothing new starts, and operations get an answer.
    if (destination.cluster) await clusters.connect(app, destination.cluster, request);
    const resolved = await sources[source.type].resolve(app, request);
    const { revision, key, render, accepts, namespace = destination.namespace, memo, url } = resolved;
    const createNamespaces = [destination.namespace, namespace];
    const module = { name: "main", key, render, accepts, namespace, createNamespaces };
    return { revision, cluster: destination.cluster, modules: [module], memo, url };
  }

  return {
    definition: appResource,
    resolve,
    account: ({ spec }) => spec.serviceAccountName,
    intervalMs: ({ spec }) => parseDuration(spec.interval ?? "1m"),
    policy: appPolicy,
    connect: (...request) => clusters.connect(...request),
    bind: (app, pass) => async (objects, target) => {
      // After a change of type, what runs was rendered by another source than the spec's.
      let bound = [...objects];
      for (const source of Object.values(sources)) bound = (await source.bind?.(app, bound, pass, target)) ?? bound;
      return bound;
    },
    status: (app, { plan }) => ({
      url: plan ? plan.url : app.status?.url,
      conditions: sources[app.spec.source.type].conditions?.(app),
    }),
    forget(key) {
      clusters.forget(key);
      for (const source of Object.values(sources)) source.forget?.(key);
    },
  };
}
