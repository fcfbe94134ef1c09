import { show } from "../fmt.ts";
import { type Functions, fn, variadic, wrongType } from "../function.ts";
import { compareText, identityOf, isTrue, type Value } from "../value.ts";
import { textsOf } from "./strings.ts";

const list = variadic([], "any", (items) => items);
const append = fn(["list", "any"], (items, item) => [...items, item]);

export const lists: Functions = {
  list,
  tuple: list,
  append,
  push: append,
  prepend: fn(["list", "any"], (items, item) => [item, ...items]),
  concat: variadic([], "list", (all) => Array<Value>().concat(...all)),
  first: fn(["any"], (items) => asList(items).at(0) ?? null),
  last: fn(["any"], (items) => asList(items).at(-1) ?? null),
  rest: fn(["list"], (items) => items.slice(1)),
  initial: fn(["list"], (items) => items.slice(0, -1)),
  reverse: fn(["list"], (items) => items.toReversed()),
  compact: fn(["list"], (items) => items.filter(isTrue)),
  chunk: fn(["int", "list"], chunk),
  uniq: fn(["whole"], (items) => [...new Map(asList(items).map((item) => [identityOf(item), item])).values()]),
  has: fn(["whole", "whole"], (item, items) =>
    asList(items ?? [])
      .map(identityOf)
      .includes(identityOf(item)),
  ),
  without: variadic(["whole"], "whole", (items, unwanted) => {
    const identities = new Set(unwanted.map(identityOf));
    return asList(items).filter((item) => !identities.has(identityOf(item)));
  }),
  sortAlpha: fn(["whole"], (items) => (Array.isArray(items) ? textsOf(items).sort(compareText) : [show(items)])),
};

function asList(value: Value): Value[] {
  if (!Array.isArray(value)) throw wrongType("list", value);
  return value;
}

function chunk(size: number, items: Value[]): Value[] {
  if (size < 1) throw new Error("the size must be at least 1");
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}
