export const KiB: number = 1024;
export const MiB: number = 1024 * KiB;
export const GiB: number = 1024 * MiB;

/** A size for a message, such as `64 MiB`. */
export function formatBytes(bytes: number): string {
  const [unit, size] = Object.entries({ GiB, MiB, KiB }).find(([, size]) => bytes >= size) ?? ["bytes", 1];
  return `${Number((bytes / size).toFixed(1))} ${unit}`;
}
