import { posix } from "node:path";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { Parser } from "tar";
import { messageOf } from "../../failure.ts";
import { formatBytes } from "../../size.ts";
import { invalid, limits, overLimit } from "../limits.ts";

/** A chart's files by their path from its `Chart.yaml`. */
export type ChartFiles = Map<string, Buffer>;

/** The files of a chart's `.tgz`. As in Helm, the top folder's name is dropped, and links count for nothing. */
export async function unpackChart(archive: Uint8Array, name: string): Promise<ChartFiles> {
  const tar = await promisify(gunzip)(archive, { maxOutputLength: limits.totalBytes }).catch((error: unknown) => {
    if (error instanceof RangeError) throw overLimit(`the unpacked size of ${name}`, formatBytes(limits.totalBytes));
    throw invalid(`${name} is not a chart archive: ${messageOf(error)}`);
  });
  const files: ChartFiles = new Map();
  for (const [written, content] of await entriesOf(tar, name)) {
    const path = posix.normalize(written.replaceAll("\\", "/").replace(/^(\.\/)?[^/]*\//, ""));
    if (/^(\/|\.\.?(\/|$))/.test(path))
      throw invalid(`${name} holds the path ${written}, which leaves the chart`, "PathRefused");
    files.set(path, content);
  }
  return files;
}

function entriesOf(tar: Buffer, name: string): Promise<[string, Buffer][]> {
  return new Promise((resolve, reject) => {
    const entries: [string, Buffer][] = [];
    // The parser would unpack a second layer of compression, past our limit.
    if (tar.toString("latin1", 257, 262) !== "ustar")
      throw invalid(`${name} is not a chart archive: it holds no tar file`);
    const parser = new Parser({ strict: true, brotli: false, zstd: false, maxDecompressionRatio: 1 });
    parser.on("entry", (entry) => {
      const chunks: Buffer[] = [];
      entry.on("end", () => {
        if (entry.type === "File") entries.push([entry.path, Buffer.concat(chunks)]);
        if (entries.length > limits.files) parser.abort(new Error(`it holds more than ${limits.files} files`));
      });
      entry.on("data", (chunk: Buffer) => chunks.push(chunk));
    });
    parser.on("error", (error) => reject(invalid(`${name} is not a valid chart archive: ${messageOf(error)}`)));
    parser.on("end", () => resolve(entries));
    parser.end(tar);
  });
}
