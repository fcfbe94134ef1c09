/** Go's syntax for constants. Each function gives `undefined` for text that is not one. */

const integer = /^([-+]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i;
const float = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;
const escapes = /(\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-3][0-7]{2}|.))/su;

/** The letter that follows a backslash, and what it stands for. */
export const shortEscapes: ReadonlyMap<string, string> = new Map(
  Object.entries({ a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v", "\\": "\\" }),
);

export function parseInteger(text: string): bigint | undefined {
  const [, sign, digits] = (text.length < 100 && integer.exec(withoutSeparators(text))) || [];
  if (digits === undefined) return undefined;
  return asInt64(BigInt(digits.replace(/^0(?=[0-7])/, "0o")) * (sign === "-" ? -1n : 1n));
}

export function asInt64(value: bigint): bigint | undefined {
  return BigInt.asIntN(64, value) === value ? value : undefined;
}

export function parseFloat64(text: string): number | undefined {
  return float.test(text) && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

export function parseNumber(text: string): bigint | number | undefined {
  return parseInteger(text) ?? (/[.e]/i.test(text) ? parseFloat64(withoutSeparators(text)) : undefined);
}

/** The content of a text in double quotes, single quotes or back quotes. */
export function parseQuoted(quoted: string): string | undefined {
  const content = quoted.slice(1, -1);
  if (quoted.startsWith("`")) return content.replaceAll("\r", "");
  if (!content.includes("\\")) return content;
  const pieces = content
    .split(escapes)
    .map((piece, index) => (index % 2 ? unescape(piece, quoted) : Buffer.from(piece)));
  return pieces.every((piece) => piece !== undefined) ? Buffer.concat(pieces).toString() : undefined;
}

export function parseCharacter(quoted: string): bigint | undefined {
  const [character, extra] = parseQuoted(quoted) ?? "";
  const code = character?.codePointAt(0);
  return code === undefined || extra !== undefined ? undefined : BigInt(code);
}

export function isCodePoint(code: number): boolean {
  return code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
}

function unescape(escape: string, quoted: string): Buffer | undefined {
  const letter = escape.charAt(1);
  if (escape.length <= 3) {
    const meant = letter === quoted[0] ? letter : shortEscapes.get(letter);
    return meant === undefined ? undefined : Buffer.from(meant);
  }
  if (/\d/.test(letter)) return Buffer.of(Number.parseInt(escape.slice(1), 8));
  const code = Number.parseInt(escape.slice(2), 16);
  if (letter === "x") return Buffer.of(code);
  return isCodePoint(code) ? Buffer.from(String.fromCodePoint(code)) : undefined;
}

function withoutSeparators(text: string): string {
  return text.replace(/(?<=[\da-fox])_(?=[\da-f])/gi, "");
}
