import type { App } from "#shared/api/app.ts";
import type { HelmChartSource } from "#shared/api/app-chart.ts";
import { Failure } from "#shared/failure.ts";
import { hashOf } from "#shared/json.ts";
import type { KubeClient } from "#shared/kube/client.ts";
import { isRegistrySource, parseChart, type Source } from "#shared/policy/address.ts";
import type { InsecureOptions } from "#shared/policy/insecure.ts";
import type { PolicyStore } from "#shared/policy/store.ts";
import { renderAppChart } from "#shared/render/app-chart.ts";
import type { FetchChart } from "#shared/render/helm/prepare.ts";
import type { ResolveRequest } from "../../../pipeline/kind.ts";
import { type Access, accessFrom } from "../../../source/access.ts";
import type { Lookup } from "../../../source/cache.ts";
import type { Charts, ResolvedChart } from "../../../source/chart/charts.ts";
import { orPlainHttp } from "../../../source/plain-http.ts";
import { referencedSecret } from "../../../source/secret.ts";
import type { AppSource, ResolvedSource } from "./source.ts";

export interface ChartServices {
  flags: InsecureOptions;
  charts: Charts;
  policies: Pick<PolicyStore, "enforce">;
}

type Wanted = Parameters<FetchChart>[0];

/** Credentials, and the one server that they are for. */
interface Login {
  server: string;
  access: Access;
}

/** An App's chart as its repository has it now, and how to fetch what that chart does not bring along. */
export interface AppChart extends ResolvedChart {
  fetchChart: FetchChart;
}

export function chartSource(services: ChartServices): AppSource {
  async function resolve(app: App, request: ResolveRequest): Promise<ResolvedSource> {
    const spec = chartSpecOf(app);
    const { version, digest, fetchChart, ...chart } = await findChart(services, app, request);
    return {
      revision: version,
      key: hashOf([digest, spec.values, spec.releaseName, app.spec.destination.namespace]),
      render: async ({ client, upgrade, signal }) =>
        renderAppChart(app, spec, { chart: await chart.archive(signal), cluster: client, upgrade, fetchChart, signal }),
    };
  }
  return { resolve };
}

export function chartSpecOf({ spec }: App): HelmChartSource {
  if (spec.source.helmChart) return spec.source.helmChart;
  throw new Failure("Invalid", "spec.source.helmChart is missing", { retry: false });
}

export async function findChart(
  services: ChartServices,
  app: App,
  request: Lookup & Pick<ResolveRequest, "deploy"> & { client: Pick<KubeClient, "get"> },
): Promise<AppChart> {
  const { repoURL, chart, version = "", secretRef } = chartSpecOf(app);
  const wanted = { repoURL, chart, version: request.deploy?.revision || version };
  const source = parseChart(repoURL, wanted);
  const secret = secretRef && (await referencedSecret(request.client, app.metadata, secretRef.name, "secretRef"));
  const registry = isRegistrySource(source) ? source.registry : new URL(source.url).host;
  const login = secret && { server: serverOf(source), access: accessFrom(secret, registry) };
  // A version that has been applied is not judged again, as at admission.
  const wasApplied = app.status?.history?.some(({ revision }) => revision === wanted.version);
  const judged = { field: "spec.source.helmChart.repoURL", version: wasApplied ? version : wanted.version };
  const found = await resolveChart(services, app, wanted, { ...request, login, judged });
  return { ...found, fetchChart: dependencyFetcher(services, app, login) };
}

/** Fetches a chart's dependencies, each under the source rules. */
export function dependencyFetcher(services: ChartServices, app: App, login?: Login): FetchChart {
  return async (wanted, signal) => {
    const judged = { field: `the chart's dependency ${wanted.chart}`, version: wanted.version };
    const found = await resolveChart(services, app, wanted, { signal, freshSince: Date.now() - 60_000, login, judged });
    return found.archive(signal);
  };
}

function resolveChart(
  { flags, charts, policies }: ChartServices,
  app: App,
  { repoURL, chart, version }: Wanted,
  { signal, freshSince, login, judged }: Lookup & { login?: Login; judged: { field: string; version: string } },
): Promise<ResolvedChart> {
  return orPlainHttp(flags, async (insecure) => {
    const read = (at: string) => parseChart(repoURL, { chart, version: at, insecure });
    await policies.enforce(app, signal, [{ field: judged.field, read: () => read(judged.version) }]);
    const source = read(version);
    const access = login?.server === serverOf(parseChart(repoURL, { chart })) ? login.access : undefined;
    return charts.resolve(source, chart, {
      access,
      allowInsecureSources: flags.allowInsecureSources,
      freshSince,
      signal,
    });
  });
}

function serverOf({ scheme, host, port }: Source): string {
  return `${scheme === "oci" ? "https" : scheme}://${host}:${port}`;
}
