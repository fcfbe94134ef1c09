import { posix } from "node:path";
import { readTarGz } from "../../tar.ts";
import { invalid, limits } from "../limits.ts";

/** A chart's files by their path from its `Chart.yaml`. */
export type ChartFiles = Map<string, Buffer>;

/** The files of a chart's `.tgz`. As in Helm, the top folder's name is dropped, and links count for nothing. */
export async function unpackChart(archive: Uint8Array, name: string): Promise<ChartFiles> {
  const files: ChartFiles = new Map();
  for (const [written, content] of await readTarGz(archive, name, { bytes: limits.totalBytes, files: limits.files })) {
    const path = posix.normalize(written.replaceAll("\\", "/").replace(/^(\.\/)?[^/]*\//, ""));
    if (/^(\/|\.\.?(\/|$))/.test(path))
      throw invalid(`${name} holds the path ${written}, which leaves the chart`, "PathRefused");
    files.set(path, content);
  }
  return files;
}
