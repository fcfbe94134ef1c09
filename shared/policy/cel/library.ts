import { type ASTNode, type Environment, TypeError as CelTypeError } from "@marcbachmann/cel-js";
import { RE2JS } from "re2js";
import { messageOf } from "../../failure.ts";
import { type Evaluator, spend } from "./cost.ts";

interface Checker {
  check(node: ASTNode, context: unknown): { name: string };
  getType(name: string): unknown;
}

const longestPattern = 1024;
const compiled = new Map<string, RE2JS>();

function compile(pattern: string): RE2JS {
  if (pattern.length > longestPattern) throw new Error(`a pattern may have at most ${longestPattern} characters`);
  // Patterns can come from the object under review, so the cache must not grow for ever.
  if (compiled.size >= 256) compiled.clear();
  const regex = compiled.get(pattern) ?? RE2JS.compile(pattern);
  compiled.set(pattern, regex);
  return regex;
}

function search(text: string, pattern: string): ReturnType<RE2JS["matcher"]> {
  const regex = compile(pattern);
  spend(regex.programSize() * (8 + (text.length >> 1)));
  return regex.matcher(text);
}

function find(text: string, pattern: string): string {
  const matcher = search(text, pattern);
  return (matcher.find() && matcher.group()) || "";
}

function checkStrings(checker: Checker, context: unknown, operands: readonly ASTNode[]): void {
  for (const node of operands) {
    const { name } = checker.check(node, context);
    if (name !== "string" && name !== "dyn") throw new CelTypeError(`expected a string, not ${name}`, node);
  }
}

function checkPattern(node: ASTNode): void {
  if (node.op !== "value" || typeof node.args !== "string") return;
  try {
    compile(node.args);
  } catch (error) {
    throw new CelTypeError(messageOf(error), node);
  }
}

/**
 * Replaces a built-in method of strings. cel-js refuses a second overload for `string`, but it picks a macro by name
 * alone, so one that is registered for `list` takes every call.
 */
function shadow(
  environment: Environment,
  signature: string,
  method: (text: string, argument: string) => unknown,
  checkArgument?: (node: ASTNode) => void,
): void {
  environment.registerFunction(`list.${signature}`, ({ receiver, args }: { receiver: ASTNode; args: ASTNode[] }) => ({
    async: false,
    typeCheck(checker: Checker, _macro: unknown, context: unknown) {
      checkStrings(checker, context, [receiver, ...args]);
      for (const node of args) checkArgument?.(node);
      return checker.getType(signature.slice(signature.lastIndexOf(" ") + 1));
    },
    evaluate(evaluator: Evaluator, _macro: unknown, context: unknown) {
      const [text, argument] = [receiver, ...args].map((node) => evaluator.run(node, context));
      if (typeof text !== "string" || typeof argument !== "string") throw new Error(`${signature} needs strings`);
      return method(text, argument);
    },
  }));
}

/** The functions of Kubernetes' CEL that cel-js lacks, and RE2 in place of its backtracking `matches`. */
export function installLibrary(environment: Environment): void {
  const matches = (text: string, pattern: string): boolean => search(text, pattern).find();
  shadow(environment, "matches(ast): bool", matches, checkPattern);
  shadow(environment, "find(ast): string", find, checkPattern);
  environment
    .registerFunction("matches(string, string): bool", matches)
    .registerFunction("string.replace(string, string): string", (text: string, old: string, replacement: string) =>
      text.replaceAll(old, () => replacement),
    );
}
