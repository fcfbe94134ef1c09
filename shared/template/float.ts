/** The number 0.DIGITS × 10^point. Zero has no digits. */
export interface Digits {
  digits: string;
  point: number;
}

/** Go's `strconv.FormatFloat` of a finite number's magnitude. With no precision, the fewest digits that read back. */
export function formatFloat(value: number, verb: "e" | "f" | "g", precision?: number): string {
  if (precision === undefined) return general(shortestDigits(value), 6);
  const exact = exactDigits(value);
  if (verb === "f") return fixed(rounded(exact, exact.point + precision), precision);
  if (verb === "e") return scientific(rounded(exact, precision + 1), precision);
  return general(rounded(exact, precision || 1), precision || 1);
}

export function shortestDigits(value: number): Digits {
  const [mantissa = "", exponent] = Math.abs(value).toExponential().split("e");
  return trimmed(mantissa.replace(".", ""), Number(exponent) + 1);
}

/** `toFixed` rounds a tie up and stops at 10^21, so we round the exact expansion ourselves. */
function exactDigits(value: number): Digits {
  let scaled = Math.abs(value);
  let doublings = 0;
  for (; !Number.isInteger(scaled); doublings++) scaled *= 2;
  const digits = String(BigInt(scaled) * 5n ** BigInt(doublings));
  return trimmed(digits, digits.length - doublings);
}

/** To `count` digits, with a tie going to the even one. */
function rounded({ digits, point }: Digits, count: number): Digits {
  if (count >= digits.length) return { digits, point };
  if (count < 0) return trimmed("", 0);
  const kept = BigInt(digits.slice(0, count));
  const rest = digits.slice(count);
  const result = String(rest > "5" || (rest === "5" && kept % 2n === 1n) ? kept + 1n : kept);
  return trimmed(result, point + result.length - count);
}

function trimmed(padded: string, point: number): Digits {
  const digits = padded.replace(/0+$/, "");
  return { digits, point: digits ? point : 1 };
}

function general(number: Digits, largestPlainExponent: number): string {
  const { digits, point } = number;
  if (point - 1 < -4 || point - 1 >= largestPlainExponent) return scientific(number, digits.length - 1);
  return fixed(number, Math.max(digits.length - point, 0));
}

function fixed({ digits, point }: Digits, decimals: number): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, "0") : "0";
  const fraction = point > 0 ? digits.slice(point) : "0".repeat(-point) + digits;
  return decimals > 0 ? `${whole}.${fraction.padEnd(decimals, "0")}` : whole;
}

function scientific({ digits, point }: Digits, decimals: number): string {
  const exponent = String(Math.abs(point - 1)).padStart(2, "0");
  return `${fixed({ digits, point: 1 }, decimals)}e${point < 1 ? "-" : "+"}${exponent}`;
}
