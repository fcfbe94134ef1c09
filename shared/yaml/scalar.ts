export type Plain = string | number | bigint | boolean | null;

const words = new Map<string, Plain>([
  ...spelled(true, "y Y yes Yes YES true True TRUE on On ON"),
  ...spelled(false, "n N no No NO false False FALSE off Off OFF"),
  ...spelled(null, "~ null Null NULL"),
  ...spelled(Number.NaN, ".nan .NaN .NAN"),
  ...spelled(Infinity, ".inf .Inf .INF +.inf +.Inf +.INF"),
  ...spelled(-Infinity, "-.inf -.Inf -.INF"),
  ["", null],
]);

const integer = /^([-+]?)(0x[0-9a-f]+|0o[0-7]+|0b[01]+|0[0-7]*|[1-9][0-9]*)$/i;
const float = /^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)(e[-+]?[0-9]+)?$/i;

/**
 * What an unquoted scalar means to kubectl, whose YAML library follows neither version of the standard: `yes` is true
 * and `0644` is octal, but dates and `22:22` are text. An integer that a number would round is a bigint.
 */
export function resolvePlain(text: string): Plain {
  const word = words.get(text);
  if (word !== undefined) return word;
  if (!/^[-+.0-9]/.test(text)) return text;
  const digits = text.startsWith(".") ? text.replace(/(?<=\d)_(?=\d)/g, "") : text.replaceAll("_", "");
  return integerOf(digits) ?? (float.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : text);
}

function integerOf(text: string): number | bigint | undefined {
  const [, sign, digits] = (text.length <= 80 && integer.exec(text)) || [];
  if (digits === undefined) return undefined;
  const value = BigInt(digits.replace(/^0(?=[0-7])/, "0o")) * (sign === "-" ? -1n : 1n);
  if (value < -(2n ** 63n) || value >= 2n ** 64n) return undefined;
  return String(Number(value)) === String(value) ? Number(value) : value;
}

function spelled(value: Plain, spellings: string): [string, Plain][] {
  return spellings.split(" ").map((spelling) => [spelling, value]);
}
