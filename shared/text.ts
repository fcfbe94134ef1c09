/** At most `most` characters, with an ellipsis where it was cut. */
export function clip(text: string, most: number): string {
  // Half of a surrogate pair is not valid JSON to the API server.
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** `a, b, c and 7 more`. */
export function listSome(items: readonly string[], separator = ", ", most = 10): string {
  const rest = items.length - most;
  return items.slice(0, most).join(separator) + (rest > 0 ? ` and ${rest} more` : "");
}

/** `1 object`, `2 objects`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
