import type { TemplateFunction } from "./function.ts";
import type { Value } from "./value.ts";

export type Term =
  | { kind: "constant"; value: Value }
  | { kind: "dot" }
  | { kind: "variable"; name: string }
  | { kind: "function"; name: string; definition: TemplateFunction }
  | { kind: "group"; pipeline: Pipeline };

/** A term and the fields that are read from it: `$.a.b`. */
export type Operand = Term & { fields: string[]; offset: number };

export type Command = [head: Operand, ...args: Operand[]];

export interface Pipeline {
  variables: string[];
  /** `=` sets variables that exist, and `:=` declares new ones. */
  assigns: boolean;
  commands: Command[];
}

export interface Branch {
  kind: "if" | "with" | "range";
  pipeline: Pipeline;
  body: Node[];
  otherwise: Node[];
}

export type Node = { offset: number } & (
  | Branch
  | { kind: "text"; text: string }
  | { kind: "action"; pipeline: Pipeline }
  | { kind: "template"; name: string; pipeline: Pipeline | undefined }
  | { kind: "break" | "continue" }
);

export interface Tree {
  nodes: Node[];
  definitions: ReadonlyMap<string, Node[]>;
}
