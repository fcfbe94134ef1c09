/** Remembers what `compute` gave for up to `most` texts. They may be a tenant's, so the oldest makes way. */
export function memoize<T extends object>(most: number, compute: (text: string) => T): (text: string) => T {
  const results = new Map<string, T>();
  return (text) => {
    const known = results.get(text);
    if (known) return known;
    const result = compute(text);
    if (results.size >= most) results.delete(results.keys().next().value ?? "");
    results.set(text, result);
    return result;
  };
}
