import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { problemsOf, recorded } from "@/lib/language/testing";
import { format } from "./format";
import { parseJsonFile, parseJsonString } from "./json";
import { parseFile, parseTemplate } from "./parser";
import { positionAt } from "./source";
import { sourceFile } from "./text";

const file = (content) => sourceFile("main.tf", Buffer.from(content));
const lineOf = ({ span }) => positionAt(span.file, span.start).line;
const withoutSpans = (tree) =>
  JSON.stringify(tree, (key, part) => (/span|header/i.test(key) ? undefined : part instanceof Map ? [...part] : part));

describe("syntax errors have Terraform's summaries and lines", () => {
  const syntaxErrors = recorded("conformance/validate").filter(
    ({ files }) => files["main.tf"] && problemsOf(() => parseFile(file(files["main.tf"]))).length > 0,
  );

  test("the recorded cases have some", () => expect(syntaxErrors.length).toBeGreaterThanOrEqual(15));

  test.each([...syntaxErrors, ...recorded("cases/syntax")])("$name", ({ files, errors }) => {
    const found = problemsOf(() => parseFile(file(files["main.tf"]))).map(
      (problem) => `${lineOf(problem)} ${problem.summary}`,
    );
    expect([...new Set(found)].sort()).toEqual(errors.map(({ line, summary }) => `${line} ${summary}`).sort());
  });
});

describe("files as people save them", () => {
  const clean =
    '# Привет 😀\nlocals {\n  a = "ёж 😀" // note\n  b = <<-EOT\n    one ${1}\n\n    two\n  EOT\n}\nc = <<EOT\nlast\nEOT\n';

  test.each([
    ["CRLF", clean.replaceAll("\n", "\r\n")],
    ["a byte order mark", `\ufeff${clean}`],
    ["no final newline", clean.trimEnd()],
    ["tabs", clean.replaceAll("  ", "\t")],
    ["a comment in a Windows code page", Buffer.concat([Buffer.of(0x23, 0xcf, 0xf0, 0x0a), Buffer.from(clean)])],
  ])("%s makes no difference", (_, saved) => {
    expect(withoutSpans(parseFile(file(saved)))).toBe(withoutSpans(parseFile(file(clean))));
  });

  test.each([
    ["a = 1\nb = «docker»\n", 2, "typographic quote"],
    ["a = 1\nb = “docker”\n", 2, "typographic quote"],
    ["a {\n\u00a0 b = 1\n}\n", 2, "no-break space"],
    ["a = \u200b1\n", 1, "invisible"],
    ["# a comment\ra = 1\r", 1, "CR alone"],
    ["a = 1\nb = <<-EOT  \n  text\nEOT\n", 2, "spaces after it"],
    ["a {\n<<<<<<< HEAD\nb = 1\n=======\n>>>>>>> main\n}\n", 2, "merge conflict"],
    ["a = [\n1,\n=======\n]\n", 3, "merge conflict"],
    [Buffer.from("\ufeffa = 1\n", "utf16le"), 1, "UTF-16"],
    [Buffer.from("a = 1\n", "utf16le").swap16(), 1, "UTF-16"],
    [Buffer.from('a = 1\nb = "\xcf\xf0"\n', "latin1"), 2, "not UTF-8"],
  ])("%j is explained at line %i as %s", (content, line, cause) => {
    const [problem] = problemsOf(() => parseFile(file(content)));
    expect([lineOf(problem), problem.detail]).toEqual([line, expect.stringContaining(cause)]);
  });

  test("formatting refuses to damage a comment that is not UTF-8", () => {
    expect(problemsOf(() => format(file(Buffer.of(0x23, 0xcf))))[0].summary).toBe("Invalid character encoding");
  });

  test("formatting adds no final newline", () => expect(format(file("a=1"))).toBe("a = 1"));
});

describe("JSON", () => {
  const parse = (text) => parseJsonFile(file(text), { templates: true });

  test("strings and keys are templates, at the line of their string", () => {
    const [{ key, value }] = parse('{\n"${k}":\n["a\\n${b}", 1e400]}').entries;
    expect([key.inner.name, value.items[0].parts[1].name, value.items[1].text]).toEqual(["k", "b", "1e400"]);
    expect(lineOf(value.items[0].parts[1])).toBe(3);
  });

  test("a string can be read as an expression", () =>
    expect(parseJsonString(parse('"list(string)"')).kind).toBe("call"));

  test.each([
    ['{\n"a": 1,\n}', "2 Trailing comma in object"],
    ['{"a": 1\n"b": 2}', "2 Missing attribute seperator comma"],
    ['{"a":\nTrue}', "2 Invalid JSON keyword"],
    ['{"a": "\\q"}', "1 Invalid JSON string"],
    ['{"a": 1\n', "1 Unclosed object"],
    ["{}\n{}", "2 Extraneous data after value"],
    ['{\n"a": "${1 2}"}', "2 Extra characters after interpolation expression"],
  ])("%j gives %s", (text, expected) => {
    const [problem] = problemsOf(() => parse(text));
    expect(`${lineOf(problem)} ${problem.summary}`).toBe(expected);
  });
});

test.each([
  ["brackets", () => parseFile(file(`a = ${"[".repeat(1e5)}`))],
  ["signs", () => parseFile(file(`a = ${"-".repeat(1e5)}1`))],
  ["operators", () => parseFile(file(`a = 1${"+1".repeat(1e5)}`))],
  ["chains in chains", () => parseFile(file(`a = ${"(".repeat(100)}1${`${"+1".repeat(900)})`.repeat(100)}`))],
  ["conditionals", () => parseFile(file(`a = ${"1?1:".repeat(1e5)}1`))],
  ["steps", () => parseFile(file(`a = b${".c".repeat(1e5)}`))],
  ["splats", () => parseFile(file(`a = b${"[*]".repeat(1e5)}`))],
  ["strings", () => parseFile(file(`a = ${'"${'.repeat(1e5)}`))],
  ["blocks", () => parseFile(file("a {\n".repeat(1e5)))],
  ["directives", () => parseTemplate(file("%{if a}".repeat(1e4)))],
  ["JSON", () => parseJsonFile(file("[".repeat(1e5)), { templates: false })],
])("endlessly nested %s are refused", (_, parse) => expect(problemsOf(parse)[0].summary).toBe("Limit exceeded"));

const repeated = (times, write) => Array.from({ length: times }, (_, index) => write(index)).join("");

test.each([
  ["arguments", repeated(1200, (index) => `a${index} = 1 + 1\n`)],
  ["blocks", repeated(1200, () => "a { b = 1 + 1 }\n")],
  ["list items", `a = [${repeated(1200, () => "1 + 1,")}]`],
  ["object entries", `a = {${repeated(1200, (index) => `b${index} = c.d + 1,`)}}`],
  ["function arguments", `a = max(${repeated(1200, () => "1 + 1,")})`],
  ["interpolations", `a = "${repeated(1200, () => "${1 + 1}")}"`],
  ["operands", `a = 0${repeated(600, () => " + 2 * 3")}`],
])("the operators of separate %s are not one chain", (_, text) => expect(() => parseFile(file(text))).not.toThrow());

describe("properties", () => {
  const valid = [
    ...[...recorded("conformance/fmt"), ...recorded("cases/fmt")].map(({ input }) => input),
    ...recorded("conformance/expressions")
      .filter(({ prints }, index) => prints && index % 5 === 0)
      .map(({ expr }) => `a = ${expr}\n`),
  ];
  const pieces = [
    "",
    ...' \t\n\r"\\{}[](),.:?=-!*#~$%<я😀\0',
    "${",
    "%{",
    "~}",
    "<<X\n",
    "\nX\n",
    "/*",
    "*/",
    "for ",
    "...",
    "=>",
    "1e",
  ];
  const mutated = (originals, insertions) =>
    fc
      .tuple(
        fc.constantFrom(...originals),
        fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom(...insertions)), { maxLength: 4 }),
      )
      .map(([original, edits]) =>
        edits.reduce((text, [place, cut, piece]) => {
          const at = place % (text.length + 1);
          return text.slice(0, at) + piece + text.slice(at + cut);
        }, original),
      );
  const settings = { seed: 4, numRuns: 1500 };

  test.each([
    ["file", parseFile, valid],
    ["template", parseTemplate, valid],
    [
      "JSON file",
      (source) => parseJsonFile(source, { templates: true }),
      ['{"a": [1.5e3, true, null, "${b}\\n"], "c": {}}'],
    ],
  ])("any mutation of a %s gives a tree, or diagnostics inside it", (_, parse, originals) => {
    const property = fc.property(mutated(originals, pieces), (text) => {
      for (const { span } of problemsOf(() => parse(file(text))))
        expect(span.end).toBeLessThanOrEqual(span.file.text.length);
    });
    fc.assert(property, settings);
  });

  test("format is idempotent and keeps the meaning", () => {
    // Like Terraform, it unwraps one "${…}" per run and rewrites older types, which changes the tree on purpose.
    const isSettled = (text) =>
      !/type\s*=|"\$\{~?\s*"\$\{/.test(text) && problemsOf(() => parseFile(file(text))).length === 0;
    const meaning = (text) =>
      withoutSpans(
        JSON.parse(withoutSpans(parseFile(file(text))), (_, part) =>
          part?.kind === "parentheses" ? part.inner : part,
        ),
      );
    const property = fc.property(mutated(valid, pieces).filter(isSettled), (text) => {
      const once = format(file(text));
      expect(meaning(once)).toBe(meaning(text));
      expect(format(file(once))).toBe(once);
    });
    fc.assert(property, settings);
  });
});
