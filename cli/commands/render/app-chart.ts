import { readFile } from "node:fs/promises";
import type { App } from "#shared/api/app.ts";
import { Failure, messageOf } from "#shared/failure.ts";
import { judgeSources } from "#shared/policy/judge.ts";
import { offlineCourts } from "#shared/policy/offline.ts";
import { throwOnDenial } from "#shared/policy/store.ts";
import { renderAppChart } from "#shared/render/app-chart.ts";
import { listChart, readChart } from "#shared/render/helm/folder.ts";
import type { ChartRender } from "#shared/render/helm/render.ts";
import type { Rendered } from "#shared/render/rendered.ts";
import { Tree } from "#shared/render/tree.ts";
import {
  type ChartServices,
  chartSpecOf,
  dependencyFetcher,
  findChart,
} from "../../../controller/kinds/app/sources/chart.ts";
import { Charts } from "../../../controller/source/chart/charts.ts";
import { type Offline, secretsIn } from "./offline.ts";

export async function renderChartApp(app: App, offline: Offline): Promise<Rendered> {
  const { signal } = offline;
  const services = offlineCharts(offline);
  const render = (chart: ChartRender["chart"], fetchChart = dependencyFetcher(services, app)) =>
    renderAppChart(app, chartSpecOf(app), { chart, fetchChart, signal });
  const local = await localChart(offline);
  if (local) return render(local);
  const found = await findChart(services, app, { client: secretsIn(offline), signal });
  return render(await found.archive(signal), found.fetchChart);
}

/** Fetches charts under the SourcePolicies in the files. */
export function offlineCharts(offline: Offline): ChartServices {
  const courtFor = offlineCourts(offline.inputs, offline);
  return {
    flags: offline,
    charts: new Charts(),
    policies: { enforce: async (app, _signal, pulls = []) => throwOnDenial(judgeSources(app, pulls, courtFor(app))) },
  };
}

/** The archive of `--package`, or the chart's own folder as `--source`. */
async function localChart({ package: file, source, signal }: Offline): Promise<ChartRender["chart"] | undefined> {
  if (file) {
    return readFile(file).catch((error: unknown) => {
      throw new Failure("NotFound", `cannot read --package: ${messageOf(error)}`);
    });
  }
  if (!source) return undefined;
  const tree = await Tree.open(source);
  return readChart(tree, await listChart(tree, await tree.folder("."), signal));
}
