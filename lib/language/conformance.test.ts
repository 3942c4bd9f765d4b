import { readFileSync, readdirSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { format } from "@/lib/hcl/format";
import { parseFile } from "@/lib/hcl/parser";
import { sourceFile } from "@/lib/hcl/text";
import { withFlags } from "@/lib/values/flags";
import { object, string, unknown } from "@/lib/values/value";
import { consoleAnswer } from "./console";
import { evaluate, evaluateConstant } from "./evaluate";
import { filesOf, parse, recorded, scopeOf } from "./testing";
import { parseTypeConstraint } from "./type-constraint";

// Every expected value was recorded from Terraform 1.15.5.

async function answer(text, scope) {
  try {
    const expression = parse(text);
    return { prints: `${await consoleAnswer(expression, (part) => evaluate(part, scope))}\n` };
  } catch (problem) {
    if (!(problem instanceof DiagnosticError)) throw problem;
    return { error: problem.diagnostics[0].summary };
  }
}

const emptyFolder = scopeOf(
  {},
  {
    variables: new Map([
      ["path", object({ module: string(".") })],
      ["terraform", object({ workspace: string("default") })],
    ]),
  },
);

// The engine resolves references, so it has the cases about those.
const expressions = recorded("conformance/expressions").filter(({ error }) => !error?.startsWith("Reference to"));

test.each([...expressions, ...recorded("cases/expressions")])("$expr", async ({ expr, prints, error }) => {
  expect(await answer(expr, emptyFolder)).toEqual({ prints, error });
});

function moduleScope(folder) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => statSync(`${folder}/${path}`).isFile());
  const files = filesOf(Object.fromEntries(paths.map((path) => [path, readFileSync(`${folder}/${path}`)])));
  const blocks = parseFile(sourceFile("main.tf", files.read("main.tf"))).blocks.filter(
    ({ type }) => type === "variable",
  );
  const variables = blocks.map(({ labels, body: { attributes } }) => [
    labels[0].text,
    attributes.has("ephemeral")
      ? withFlags(evaluateConstant(attributes.get("default").value), { ephemeral: true })
      : unknown(parseTypeConstraint(attributes.get("type").value).type),
  ]);
  return scopeOf(variables, { files });
}

const inModule = moduleScope("e2e/cases/module");

test.each(recorded("cases/in-module"))("in a module, $expr", async ({ expr, prints, error }) => {
  expect(await answer(expr, inModule)).toEqual({ prints, error });
});

test.each([...recorded("conformance/fmt"), ...recorded("cases/fmt")])("fmt $name", ({ input, output }) => {
  // These were recorded through standard output, where Terraform adds a missing final newline.
  expect(format(sourceFile("test.tf", Buffer.from(input))).replace(/(?<!\n)$/, "\n")).toBe(output);
});
