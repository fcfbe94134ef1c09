import { RE2JS } from "re2js";

/** A shell pattern as a regular expression. `one` is what `?` matches, and `many` what `*` does. */
export function globSource(pattern: string, one: string, many: string): string {
  return pattern.replace(/\\(.)|\[(\^?)([^\]]+)\]|[^]/gu, (token, escaped?: string, not?: string, set?: string) => {
    if (set) return `[${not}${set.split("-").map(literal).join("-")}]`;
    if (token === "*") return many;
    return token === "?" ? one : literal(escaped ?? token);
  });
}

/** Tenants write the patterns, so they run on an engine that cannot backtrack. */
export function compile(source: string): RE2JS {
  return RE2JS.compile(source, RE2JS.DOTALL);
}

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
