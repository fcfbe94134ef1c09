/** A revision or hash with each commit and digest in it cut to twelve digits. */
export function abbreviate(text: string): string {
  return text.replace(/\b([0-9a-f]{12})[0-9a-f]{28,}\b/g, "$1");
}
