import { readFileSync } from "node:fs";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { parseExpression } from "@/lib/hcl/parser";
import { object } from "@/lib/values/value";
import { evaluate } from "./evaluate";
import { memoryFiles } from "./files";

export const recorded = (path) =>
  readFileSync(`e2e/${path}.jsonl`, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

export const parse = (text) => parseExpression({ name: "test.tf", text });

export const filesOf = (texts, root = "") =>
  memoryFiles(
    new Map(Object.entries(texts).map(([path, text]) => [path, { content: Buffer.from(text), mode: 0o644 }])),
    { root, cwd: "/work/app" },
  );

export const scopeOf = (variables = {}, rest = {}) => ({
  variables: new Map(Object.entries({ var: object(variables) })),
  files: filesOf({}),
  phase: "apply",
  planTime: "2024-03-09T07:05:01Z",
  ...rest,
});

export const valueOf = (text, variables, rest) => evaluate(parse(text), scopeOf(variables, rest));

export function problemsOf(run) {
  try {
    run();
    return [];
  } catch (problem) {
    if (problem instanceof DiagnosticError) return problem.diagnostics;
    throw problem;
  }
}
