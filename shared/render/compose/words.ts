const piece = /(\s+)|'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\([^])|([^\s'"\\]+)/y;

/** Splits a command line by a shell's quoting, and expands nothing. `undefined` when a quote is not closed. */
export function splitWords(line: string): string[] | undefined {
  const words: string[] = [];
  let inWord = false;
  for (piece.lastIndex = 0; piece.lastIndex < line.length; ) {
    const match = piece.exec(line);
    if (!match) return undefined;
    const [, space, single, double, escaped, plain] = match;
    if (escaped === "\n") continue;
    const text = single ?? double?.replace(/\\(["\\$`])|\\\n/g, "$1") ?? escaped ?? plain;
    if (text !== undefined) words.push((inWord ? (words.pop() ?? "") : "") + text);
    inWord = space === undefined;
  }
  return words;
}
