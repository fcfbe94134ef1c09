import { shortestDigits } from "../float.ts";
import { show } from "../fmt.ts";
import { type Functions, fn, type TemplateFunction, variadic } from "../function.ts";
import { LimitError, maxCount } from "../limits.ts";
import { asInt64, parseFloat64, parseInteger } from "../literals.ts";
import type { Value } from "../value.ts";

/** Sprig's float arithmetic is decimal, so `mulf 0.1 3` is 0.3. This is `units` × 10^`exponent`. */
interface Decimal {
  units: bigint;
  exponent: number;
}

const divisionDecimals = 16;
const maxDecimalOperands = 100;

export const numbers: Functions = {
  int: fn(["any"], toInteger),
  int64: fn(["any"], toInteger),
  float64: fn(["any"], toFloat),
  atoi: fn(["string"], (text) => (/^[-+]?\d{1,40}$/.test(text) ? clamped(BigInt(text)) : 0n)),
  toDecimal: fn(["whole"], (value) => parseInteger(show(value).replace(/^[-+]?/, "$&0o")) ?? 0n),
  add: variadic([], "any", (values) => fold(0n, values, (a, b) => a + b)),
  add1: fn(["any"], (value) => fold(1n, [value], (a, b) => a + b)),
  sub: fn(["any", "any"], (first, second) => fold(first, [second], (a, b) => a - b)),
  mul: variadic(["any"], "any", (first, rest) => fold(first, rest, (a, b) => a * b)),
  div: fn(["any", "any"], (first, second) => fold(first, [second], (a, b) => a / divisor(b))),
  mod: fn(["any", "any"], (first, second) => fold(first, [second], (a, b) => a % divisor(b))),
  max: variadic(["any"], "any", (first, rest) => fold(first, rest, (a, b) => (a > b ? a : b))),
  min: variadic(["any"], "any", (first, rest) => fold(first, rest, (a, b) => (a < b ? a : b))),
  addf: variadic([], "any", (values) => foldDecimals(0, values, add)),
  add1f: fn(["any"], (value) => foldDecimals(1, [value], add)),
  subf: decimalFunction((a, b) => add(a, { ...b, units: -b.units })),
  mulf: decimalFunction((a, b) => ({ units: a.units * b.units, exponent: a.exponent + b.exponent })),
  divf: decimalFunction(divide),
  maxf: variadic(["any"], "any", (first, rest) => rest.map(toFloat).reduce((a, b) => Math.max(a, b), toFloat(first))),
  minf: variadic(["any"], "any", (first, rest) => rest.map(toFloat).reduce((a, b) => Math.min(a, b), toFloat(first))),
  floor: fn(["any"], (value) => Math.floor(toFloat(value))),
  ceil: fn(["any"], (value) => Math.ceil(toFloat(value))),
  round: variadic(["any", "int"], "any", (value, places, [threshold = 0.5]) => {
    const scaled = toFloat(value) * 10 ** places;
    return (scaled % 1 >= toFloat(threshold) ? Math.ceil(scaled) : Math.floor(scaled)) / 10 ** places;
  }),
  until: fn(["int"], (count) => steps("until", 0, count, count < 0 ? -1 : 1)),
  untilStep: fn(["int", "int", "int"], (start, stop, step) => steps("untilStep", start, stop, step)),
  seq: variadic([], "int", (bounds) => sequence(bounds).join(" ")),
};

/** Whatever is not a number counts as zero, as in Sprig. */
function toInteger(value: Value): bigint {
  if (typeof value === "string") return parseInteger(value.replace(/\.0+$/, "")) ?? 0n;
  if (typeof value === "number") return Number.isFinite(value) ? clamped(BigInt(Math.trunc(value))) : 0n;
  return typeof value === "object" ? 0n : BigInt(value);
}

function toFloat(value: Value): number {
  if (typeof value === "string") return parseFloat64(value) ?? 0;
  return typeof value === "object" ? 0 : Number(value);
}

function clamped(value: bigint): bigint {
  return asInt64(value) ?? (value < 0n ? -(2n ** 63n) : 2n ** 63n - 1n);
}

function fold(first: Value, rest: Value[], operate: (a: bigint, b: bigint) => bigint): bigint {
  return rest.map(toInteger).reduce((a, b) => BigInt.asIntN(64, operate(a, b)), toInteger(first));
}

function divisor(value: bigint): bigint {
  if (value === 0n) throw new Error("division by zero");
  return value;
}

function decimalFunction(operate: (a: Decimal, b: Decimal) => Decimal): TemplateFunction {
  return variadic(["any"], "any", (first, rest) => foldDecimals(first, rest, operate));
}

function foldDecimals(first: Value, rest: Value[], operate: (a: Decimal, b: Decimal) => Decimal): number {
  // Exact results grow with every operand.
  if (rest.length > maxDecimalOperands) throw new LimitError(`it takes at most ${maxDecimalOperands} numbers`);
  const { units, exponent } = rest.map(toDecimal).reduce(operate, toDecimal(first));
  return Number(`${units}e${exponent}`);
}

function toDecimal(value: Value): Decimal {
  const float = toFloat(value);
  if (!Number.isFinite(float)) throw new Error("a number is infinite");
  const { digits, point } = shortestDigits(float);
  return { units: float < 0 ? -BigInt(digits) : BigInt(digits), exponent: point - digits.length };
}

/** The units of both at the smaller of their exponents, and that exponent. */
function aligned(a: Decimal, b: Decimal): [bigint, bigint, number] {
  const exponent = Math.min(a.exponent, b.exponent);
  return [a.units * 10n ** BigInt(a.exponent - exponent), b.units * 10n ** BigInt(b.exponent - exponent), exponent];
}

function add(a: Decimal, b: Decimal): Decimal {
  const [left, right, exponent] = aligned(a, b);
  return { units: left + right, exponent };
}

function divide(a: Decimal, b: Decimal): Decimal {
  const [left, right] = aligned({ ...a, exponent: a.exponent + divisionDecimals }, b);
  const doubled = (2n * left) / divisor(right);
  return { units: doubled / 2n + (doubled % 2n), exponent: -divisionDecimals };
}

function steps(name: string, start: number, stop: number, step: number): bigint[] {
  const length = step === 0 ? 0 : Math.max(Math.ceil((stop - start) / step), 0);
  if (length > maxCount) throw new LimitError(`${name}: the count is beyond the limit of ${maxCount}`);
  return Array.from({ length }, (_, index) => BigInt(start + index * step));
}

/** `seq [START [STEP]] END`, with the end included. */
function sequence(bounds: number[]): bigint[] {
  const end = bounds.at(-1);
  if (end === undefined || bounds.length > 3) return [];
  const [start = 1, step] = bounds.slice(0, -1);
  const direction = end < start ? -1 : 1;
  return steps("seq", start, end + direction, step ?? direction);
}
