import semver from "semver";
import { type Functions, fn } from "../function.ts";

const version = /^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(-[\w.-]+)?(?:\+[\w.-]+)?$/;
const comparison = /^(!=|[<>]=?|=[<>]?|~>?|\^)?(v?[\dxX*][\w.*+-]*)$/;
const spellings = new Map(Object.entries({ "=>": ">=", "=<": "<=", "~>": "~", "!=": "=" }));
const maxLength = 256;

export const versions: Functions = {
  semverCompare: fn(["string", "string"], (constraint, text, budget) => {
    if (constraint.length > maxLength) throw new Error(`a constraint is longer than ${maxLength} bytes`);
    budget.spend(constraint.length);
    const candidate = complete(text);
    if (!candidate) throw new Error("invalid semantic version");
    return constraint
      .split("||")
      .map((alternative) => satisfies(candidate, alternative))
      .includes(true);
  }),
};

/** Go's library takes `v1.2` for 1.2.0. */
function complete(text: string): string | null {
  const [, major, minor = 0, patch = 0, prerelease = ""] = (text.length <= maxLength && version.exec(text)) || [];
  return semver.valid(`${Number(major)}.${Number(minor)}.${Number(patch)}${prerelease}`);
}

/** Unlike npm's ranges, these have commas and `!=`, and one prerelease among them admits every prerelease. */
function satisfies(candidate: string, alternative: string): boolean {
  const terms = alternative
    .replace(/(\S+)\s+-\s+(\S+)/g, ">=$1 <=$2")
    .replace(/([<>=~^])\s+/g, "$1")
    .trim()
    .split(/[\s,]+/);
  const verdicts = terms.map((term) => {
    const [, operator = "", bound = ""] = comparison.exec(term) ?? [];
    const range = (spellings.get(operator) ?? operator) + ((bound.includes("-") && complete(bound)) || bound);
    if (!bound || semver.validRange(range) === null) throw new Error("improper constraint");
    return semver.satisfies(candidate, range, { includePrerelease: true }) !== (operator === "!=");
  });
  return !verdicts.includes(false) && (!candidate.includes("-") || terms.some((term) => term.includes("-")));
}
