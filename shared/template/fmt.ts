import { formatFloat } from "./float.ts";
import { checkSize } from "./limits.ts";
import { isCodePoint, shortEscapes } from "./literals.ts";
import { sortedEntries, typeOf, type Value } from "./value.ts";

/** One `%…` of a format. */
export interface Directive {
  verb: string;
  flags: string;
  width?: number | undefined;
  precision?: number | undefined;
}

const bases = new Map(Object.entries({ v: 10, d: 10, b: 2, o: 8, O: 8, x: 16, X: 16 }));
const basePrefixes = new Map(Object.entries({ b: "0b", o: "0", x: "0x", X: "0x" }));
const escapeLetters = new Map([...shortEscapes].map(([letter, character]) => [character, letter]));

/** Go's `%v`. */
export function show(value: Value): string {
  return typeof value === "string" ? value : format(value, { verb: "v", flags: "" });
}

/** Go's `fmt.Sprint`, which puts a space between two values when neither is a string. */
export function sprint(values: readonly Value[]): string {
  const isText = (index: number) => typeof values[index] === "string";
  return values.map((value, i) => (i === 0 || isText(i) || isText(i - 1) ? "" : " ") + show(value)).join("");
}

/** Go's `strconv.Quote`. */
export function quote(text: string, mark = '"', asciiOnly = false): string {
  const special = asciiOnly ? /["'\\]|[^ -~]/gu : /["'\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;
  return mark + text.replace(special, (character) => escaped(character, mark)) + mark;
}

export function hex(code: number | bigint, width: number): string {
  return code.toString(16).padStart(width, "0");
}

export function format(value: Value, directive: Directive): string {
  if (directive.verb === "T") return pad(typeOf(value).slice(0, directive.precision), directive);
  if (value === null) return directive.verb === "v" ? pad("<nil>", directive) : `%!${directive.verb}(<nil>)`;
  if (typeof value === "object") return formatCollection(value, directive);
  const text = formatScalar(value, directive);
  const plain = { ...directive, verb: "v", flags: directive.flags.replaceAll("#", "") };
  return text ?? `%!${directive.verb}(${typeOf(value)}=${formatScalar(value, plain)})`;
}

function formatCollection(value: Extract<Value, object>, directive: Directive): string {
  const asSource = isGoSyntax(directive);
  let size = 0;
  const item = (inner: Value): string => {
    const text = inner !== null ? format(inner, directive) : asSource ? "interface {}(nil)" : "<nil>";
    // A width applies to every item, so it multiplies.
    checkSize((size += text.length));
    return text;
  };
  const items = Array.isArray(value) ? value.map(item) : sortedEntries(value).map((pair) => pair.map(item).join(":"));
  if (asSource) return `${typeOf(value)}{${items.join(", ")}}`;
  return `${Array.isArray(value) ? "" : "map"}[${items.join(" ")}]`;
}

/** `undefined` when the verb does not fit the type. */
function formatScalar(value: string | boolean | bigint | number, directive: Directive): string | undefined {
  if (typeof value === "string") return formatText(value, directive);
  if (typeof value === "boolean") return "tv".includes(directive.verb) ? pad(String(value), directive) : undefined;
  return typeof value === "bigint" ? formatInteger(value, directive) : formatNumber(value, directive);
}

function formatText(text: string, directive: Directive): string | undefined {
  const { verb, flags, precision } = directive;
  if (verb === "x" || verb === "X") {
    const prefix = flags.includes("#") && text ? "0x" : "";
    const bytes = Array.from(Buffer.from(text).subarray(0, precision), (byte) => hex(byte, 2));
    return pad(inCaseOf(verb, prefix + bytes.join(flags.includes(" ") ? ` ${prefix}` : "")), directive);
  }
  const cut = precision === undefined ? text : Array.from(text).slice(0, precision).join("");
  if (isGoSyntax(directive)) return pad(quote(cut), directive);
  if (verb === "s" || verb === "v") return pad(cut, directive);
  if (verb !== "q") return undefined;
  const raw = flags.includes("#") && !/[`\ufeff]|[^\t -~\x80-\u{10ffff}]/u.test(cut);
  return pad(raw ? `\`${cut}\`` : quote(cut, '"', flags.includes("+")), directive);
}

function formatInteger(value: bigint, directive: Directive): string | undefined {
  const { verb, flags, width = 0, precision } = directive;
  if (verb === "U")
    return pad(`U+${hex(BigInt.asUintN(64, value), Math.max(precision ?? 0, 4)).toUpperCase()}`, directive);
  if (verb === "c" || verb === "q") {
    const character = String.fromCodePoint(isCodePoint(Number(value)) ? Number(value) : 0xfffd);
    return pad(verb === "c" ? character : quote(character, "'", flags.includes("+")), directive);
  }
  const base = bases.get(verb);
  if (base === undefined) return undefined;
  if (precision === 0 && value === 0n) return " ".repeat(width);
  const sign = signOf(value < 0n, flags);
  const length = precision ?? (padsWithZeros(flags) ? width - sign.length : 0);
  const digits = (value < 0n ? -value : value).toString(base).padStart(length, "0");
  const prefixed = flags.includes("#") && !(base === 8 && digits.startsWith("0"));
  const prefix = verb === "O" ? "0o" : prefixed ? (basePrefixes.get(verb) ?? "") : "";
  return pad(sign + (verb === "X" ? (prefix + digits).toUpperCase() : prefix + digits), directive, " ");
}

function formatNumber(value: number, directive: Directive): string | undefined {
  const { verb, flags, width = 0, precision } = directive;
  const style = verb === "v" ? "g" : verb.toLowerCase();
  if (style !== "e" && style !== "f" && style !== "g") return undefined;
  const sign = signOf(value < 0 || Object.is(value, -0), flags);
  if (!Number.isFinite(value)) return pad(Number.isNaN(value) ? `${sign}NaN` : `${sign || "+"}Inf`, directive, " ");
  const digits = inCaseOf(verb, formatFloat(value, style, precision ?? (style === "g" ? undefined : 6)));
  return pad(sign + digits.padStart(padsWithZeros(flags) ? width - sign.length : 0, "0"), directive);
}

function pad(text: string, { flags, width }: Directive, filler = padsWithZeros(flags) ? "0" : " "): string {
  if (!width) return text;
  const padding = filler.repeat(Math.max(width - Array.from(text).length, 0));
  return flags.includes("-") ? text + padding : padding + text;
}

function escaped(character: string, mark: string): string {
  if (character === '"' || character === "'") return character === mark ? `\\${mark}` : character;
  const letter = escapeLetters.get(character);
  if (letter) return `\\${letter}`;
  const code = character.codePointAt(0) ?? 0;
  if (code < 0x80) return `\\x${hex(code, 2)}`;
  return code < 0x10000 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`;
}

function signOf(negative: boolean, flags: string): string {
  return negative ? "-" : (["+", " "].find((flag) => flags.includes(flag)) ?? "");
}

function padsWithZeros(flags: string): boolean {
  return flags.includes("0") && !flags.includes("-");
}

function isGoSyntax({ verb, flags }: Directive): boolean {
  return verb === "v" && flags.includes("#");
}

function inCaseOf(verb: string, text: string): string {
  return verb === verb.toUpperCase() ? text.toUpperCase() : text;
}
