import { expect, test } from "vitest";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { format } from "@/lib/hcl/format";
import { sourceFile } from "@/lib/hcl/text";
import { object, string } from "@/lib/values/value";
import { consoleAnswer } from "./console";
import { evaluate } from "./evaluate";
import { parse, recorded, scopeOf } from "./testing";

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

test.each(expressions)("$expr", async ({ expr, prints, error }) => {
  expect(await answer(expr, emptyFolder)).toEqual({ prints, error });
});

test.each(recorded("conformance/fmt"))("fmt $name", ({ input, output }) => {
  expect(format(sourceFile("test.tf", Buffer.from(input)))).toBe(output);
});
