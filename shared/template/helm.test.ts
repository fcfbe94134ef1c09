import { readFileSync } from "node:fs";
import fc from "fast-check";
import { beforeAll, describe, expect, it } from "vitest";
import { attempt } from "../../hack/run.ts";
import { withScratch, writeFiles } from "../scratch.ts";
import { TemplateError } from "./error.ts";
import { sprigDialect } from "./sprig.ts";
import { Template } from "./template.ts";

const data = {
  s: "text",
  empty: "",
  n: 3,
  big: 1000000,
  f: 2.5,
  t: true,
  null: null,
  "a-b": "dash",
  l: ["x", 2, null],
  m: { b: { c: "deep" }, a: 1 },
};

const ours = (template: string) => new Template(template, sprigDialect()).render(data);

function table(name: string) {
  const lines = readFileSync(new URL(`testdata/${name}.txt`, import.meta.url), "utf8").split("\n");
  return lines.filter((line) => line && !line.startsWith("#")).map((line) => line.replaceAll("⏎", "\n"));
}

/** What one run of Helm makes of each template. */
function helm(templates: string[]): Promise<string[]> {
  return withScratch(async (dir) => {
    const includes = templates.map((_, i) => `- "{{ include "c/templates/_${i}" (fromJson .Values.data) | b64enc }}"`);
    await writeFiles(dir, [
      ["Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}"],
      ["values.yaml", JSON.stringify({ data: JSON.stringify(data) })],
      ["templates/out.yaml", `out:\n${includes.join("\n")}`],
      ...templates.map((template, i) => [`templates/_${i}`, template] as const),
    ]);
    const { status, stdout, stderr } = await attempt("helm", ["template", dir]);
    if (status !== 0)
      throw new Error(`helm refused ${templates[Number(/templates\/_(\d+)/.exec(stderr)?.[1])]}: ${stderr}`);
    const outputs = [...stdout.matchAll(/^- "(.*)"$/gm)].map(([, encoded]) => Buffer.from(encoded!, "base64"));
    return outputs.map((output) => output.toString().replaceAll("<no value>", ""));
  });
}

describe("a template that Helm renders", () => {
  const templates = table("agree");
  let expected: string[];
  beforeAll(async () => {
    expected = await helm(templates);
  });

  it.each(templates.map((template, index) => [template, index] as const))("%s", (template, index) => {
    expect(ours(template)).toBe(expected[index]);
  });
});

describe("a template that Helm refuses", () => {
  it.each(table("refuse").map((line) => line.split(" => ")))("%s", async (template, message) => {
    expect(() => ours(template!)).toThrow(expect.objectContaining({ message }));
    await expect(helm([template!])).rejects.toThrow("helm refused");
  });
});

describe("generated templates", () => {
  const call = (names: string, ...args: fc.Arbitrary<string>[]) =>
    fc.tuple(fc.constantFrom(...names.split(" ")), ...args).map((words) => `(${words.join(" ")})`);
  const word = fc
    .string({ unit: fc.constantFrom(..."abAB1 -_.,\"'<\n".split("")), maxLength: 8 })
    .map((s) => JSON.stringify(s));
  const small = fc.integer({ min: 0, max: 6 }).map(String);
  const fraction = fc.tuple(fc.integer({ min: -99999, max: 99999 }), fc.integer({ min: -9, max: 9 }));
  const layout = fc
    .tuple(
      fc.subarray(["+", "-", " ", "0"]).map((flags) => flags.join("")),
      fc.constantFrom("", "1", "7", "12"),
      fc.constantFrom("", ".0", ".2", ".9"),
      fc.constantFrom(..."vvdsqfegEGtT".split("")),
    )
    .map((parts) => `"%${parts.join("")}"`);
  const pattern = fc.constantFrom("`a*`", "`[A-Z]|1`", "`(a)(b)?`", "`\\b`", "`^.`", "`\\s+$`");

  const { body } = fc.letrec<Record<string, string>>((tie) => {
    const [text, int, float, bool, list, any] = ["text", "int", "float", "bool", "list", "any"].map((name) =>
      tie(name),
    );
    const choice = (...options: fc.Arbitrary<string>[]) =>
      fc.oneof({ maxDepth: 4, depthIdentifier: "all" }, ...options);
    const block = (keyword: string, head: fc.Arbitrary<string>) =>
      fc
        .tuple(head, tie("body"), tie("body"))
        .map(([h, a, b]) => `{{ ${keyword} ${h} -}} ${a}{{ else }}${b} {{- end }}`);
    return {
      text: choice(
        word,
        call("upper lower title untitle trim nospace b64enc initials", text!),
        call("quote squote toString toJson print html urlquery js", any!),
        call("trimAll trimPrefix trimSuffix", word, text!),
        call("trunc repeat indent nindent abbrev wrap", small, text!),
        call("replace", word, word, text!),
        call("regexReplaceAll", pattern, text!, fc.constantFrom('"<$1>"', '""', '"$0$0"')),
        call("join", word, list!),
        call("printf", layout, fc.oneof(word, small, float!, bool!, fc.constantFrom("$.l", "$.m", "$.null"))),
      ),
      int: choice(small, call("len", text!), call("int", any!), call("int", call("add sub mul max min", any!, any!))),
      float: choice(
        fraction.map(([digits, exponent]) => `${digits}e${exponent}`),
        fc.constantFrom("$.n", "$.big", "$.f"),
        call("addf subf mulf maxf divf", float!, float!),
        call("floor ceil float64", any!),
      ),
      bool: choice(
        fc.constantFrom("true", "false", "$.t"),
        call("not empty", any!),
        ...[text!, int!, float!].map((side) => call("eq ne lt le gt ge", side, side)),
        call("contains hasPrefix hasSuffix", word, text!),
      ),
      list: choice(
        fc.constant("$.l"),
        call("list", any!, any!),
        call("append prepend", list!, any!),
        call("uniq compact reverse", list!),
        call("splitList", word, text!),
        call("regexSplit", pattern, text!, fc.constantFrom("-1", "2")),
      ),
      any: choice(
        fc.constantFrom("$.s", "$.missing", "$.m", "$.empty", "$v", "."),
        text!,
        int!,
        float!,
        bool!,
        list!,
        call("and or default coalesce", any!, any!),
        call("dict", word, any!),
      ),
      body: fc.array(tie("node"), { minLength: 1, maxLength: 3 }).map((nodes) => nodes.join(" ")),
      node: fc.oneof(
        { maxDepth: 2 },
        { weight: 6, arbitrary: any!.map((value) => `{{ ${value} }}`) },
        fc.tuple(fc.constantFrom("=", ":="), any!).map(([operator, value]) => `{{- $v ${operator} ${value} }}`),
        block("if", any!),
        block("with", any!),
        block("range $i, $v :=", list!),
      ),
    };
  });

  it("give the same text as in Helm", async () => {
    const templates = fc
      .sample(body!, { seed: Number(process.env.SEED ?? 1), numRuns: 1000 })
      .map((text) => `{{ $v := 1 }}${text}`);
    const rendered = templates.flatMap((template) => {
      try {
        return [{ template, output: ours(template) }];
      } catch (error) {
        if (error instanceof TemplateError && error.detail.endsWith("division by zero")) return [];
        throw error;
      }
    });
    const expected = await helm(rendered.map(({ template }) => template));
    const differences = rendered
      .map((each, i) => ({ ...each, helm: expected[i] }))
      .filter((each) => each.output !== each.helm);
    expect(rendered.length).toBeGreaterThan(950);
    expect(differences.sort((a, b) => a.template.length - b.template.length).slice(0, 5)).toEqual([]);
  });
});
