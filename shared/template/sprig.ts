import type { Functions } from "./function.ts";
import { builtins } from "./functions/builtins.ts";
import { casing } from "./functions/casing.ts";
import { dicts } from "./functions/dicts.ts";
import { encodings } from "./functions/encodings.ts";
import { lists } from "./functions/lists.ts";
import { logic } from "./functions/logic.ts";
import { numbers } from "./functions/numbers.ts";
import { paths } from "./functions/paths.ts";
import { regexes } from "./functions/regexes.ts";
import { strings } from "./functions/strings.ts";
import { versions } from "./functions/versions.ts";
import type { Dialect } from "./template.ts";

const library: Functions = {
  ...builtins,
  ...casing,
  ...dicts,
  ...encodings,
  ...lists,
  ...logic,
  ...numbers,
  ...paths,
  ...regexes,
  ...strings,
  ...versions,
};

/** Sprig's `mustX` returns the error that `x` panics with. A template cannot tell the two apart. */
const withMustForm =
  /^(append|push|prepend|first|rest|last|initial|reverse|uniq|without|has|slice|chunk|compact|deepCopy|merge.*|to.*Json|regex(?!Quote).*)$/;

const mustForms = Object.entries(library)
  .filter(([name]) => withMustForm.test(name))
  .map(([name, definition]) => [`must${name.charAt(0).toUpperCase()}${name.slice(1)}`, definition] as const);

/** The dialect of Release packages, which reads like Helm's: Go's own functions and the pure ones of Sprig. */
export function sprigDialect(extra: Functions = {}): Dialect {
  return {
    functions: { ...library, ...Object.fromEntries(mustForms), ...extra },
    missingKey: "empty",
    numbers: "float64",
  };
}
