import { format, show } from "./fmt.ts";
import { type Budget, checkSize } from "./limits.ts";
import { typeOf, type Value } from "./value.ts";

const directives =
  /%([-+# 0]*)(?:(?:\[(\d+)\])?(\*)|(\d+))?(?:\.(?=.)(?:(?:\[(\d+)\])?(\*)|(\d*)))?(?:\[(\d+)\])?(.?)/gsu;

/** Go's `fmt.Sprintf`, which reports a mistake in its output: `%!d(string=a)`. */
export function sprintf(layout: string, values: readonly Value[], budget: Budget): string {
  const args = new ArgumentCursor(values);
  let size = 0;
  const text = layout.replace(directives, (_, ...parts: (string | undefined)[]) => {
    budget.spend(1);
    const piece = expand(parts, args);
    checkSize((size += piece.length));
    return piece;
  });
  const extra = args.unused().map((value) => (value === null ? "<nil>" : `${typeOf(value)}=${show(value)}`));
  return extra.length > 0 ? `${text}%!(EXTRA ${extra.join(", ")})` : text;
}

function expand(parts: (string | undefined)[], args: ArgumentCursor): string {
  const [flags = "", widthIndex, widthStar, widthText, precisionIndex, precisionStar, precisionText, index, verb] =
    parts;
  const width = widthStar ? args.integer(widthIndex) : optionalNumber(widthText);
  const signed = precisionStar ? args.integer(precisionIndex) : optionalNumber(precisionText);
  const precision = signed !== undefined && signed >= 0 ? signed : undefined;
  checkSize(Math.max(Math.abs(width ?? 0), precision ?? 0));
  const complaints =
    (widthStar && width === undefined ? "%!(BADWIDTH)" : "") +
    (precisionStar && precision === undefined ? "%!(BADPREC)" : "");
  if (!verb) return `${complaints}%!(NOVERB)`;
  if (verb === "%") return `${complaints}%`;
  if (verb === "p") throw new Error("%p would print an address, which differs on every run");
  const value = args.take(index);
  if (value === undefined) return `${complaints}%!${verb}(${index ? "BADINDEX" : "MISSING"})`;
  const leftAligned = width !== undefined && width < 0 ? "-" : "";
  // With %v a plus asks for the names of a struct's fields, not for a sign.
  const kept = verb === "v" ? flags.replaceAll("+", "") : flags;
  return complaints + format(value, { verb, flags: kept + leftAligned, width: width && Math.abs(width), precision });
}

function optionalNumber(text: string | undefined): number | undefined {
  return text === undefined ? undefined : Number(text);
}

class ArgumentCursor {
  readonly #values: readonly Value[];
  #next = 0;
  #reordered = false;

  constructor(values: readonly Value[]) {
    this.#values = values;
  }

  /** The next argument, or the one that `[index]` names. */
  take(index: string | undefined): Value | undefined {
    this.#reordered ||= index !== undefined;
    const position = index === undefined ? this.#next : Number(index) - 1;
    const value = this.#values[position];
    if (value !== undefined) this.#next = position + 1;
    return value;
  }

  integer(index: string | undefined): number | undefined {
    const value = this.take(index);
    return typeof value === "bigint" ? Number(value) : undefined;
  }

  unused(): Value[] {
    return this.#reordered ? [] : this.#values.slice(this.#next);
  }
}
