/** The shortest way from `start` back to itself, with `start` at both ends, if there is one. */
export function findCycle(start: string, next: (node: string) => readonly string[]): string[] | undefined {
  // A Map's iteration reaches what is added meanwhile, which makes it the queue of a breadth-first search.
  const ways = new Map([[start, [start]]]);
  for (const [node, way] of ways) {
    for (const other of next(node)) {
      if (other === start) return [...way, start];
      if (!ways.has(other)) ways.set(other, [...way, other]);
    }
  }
  return undefined;
}
