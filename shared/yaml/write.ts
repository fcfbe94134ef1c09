import { Document, Scalar, visit } from "yaml";
import { resolvePlain } from "./scalar.ts";

/** Characters that Go's parser refuses, or takes for a line end, unless they are escaped. */
const unprintable = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** YAML that kubectl, Helm, kustomize and any reader of YAML 1.1 or 1.2 read back as the same value. */
export function toYaml(value: unknown, { indentLists = true }: { indentLists?: boolean } = {}): string {
  const document = new Document(value, { compat: "yaml-1.1", aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === "string" && needsQuotes(node.value)) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true, indentSeq: indentLists })
    .replace(unprintable, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** One document for each value. */
export function toYamlStream(values: readonly unknown[]): string {
  return values.map((value) => toYaml(value)).join("---\n");
}

function needsQuotes(text: string): boolean {
  // Parsers disagree on block strings that start with white space.
  return text === "<<" || resolvePlain(text) !== text || /^\s/.test(text) || text.search(unprintable) >= 0;
}
