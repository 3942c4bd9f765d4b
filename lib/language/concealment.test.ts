import { expect, test } from "vitest";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { openTexts } from "@/lib/secrets/texts";
import { conceal } from "@/lib/values/flags";
import { children } from "@/lib/values/parts";
import { number, string } from "@/lib/values/value";
import { evaluate } from "./evaluate";
import { functions } from "./functions/table";
import { parse, problemsOf, recorded, scopeOf } from "./testing";

const MARK = 7391;

const secretsFor = ({ kind, value }) =>
  kind === "number"
    ? [MARK, -MARK, MARK + 0.5].map(number)
    : [`Q${MARK}`, `${value}${MARK}`, `${MARK}${value}`, `%${MARK}q`, `\${q${MARK}}`, `(${MARK}`].map(string);

function literalsIn(node) {
  if (typeof node !== "object" || node === null) return [];
  if (node.kind === "number" || (node.kind === "literal" && typeof node.value === "string")) return [node];
  return Object.entries(node).flatMap(([name, part]) => (/span/i.test(name) ? [] : literalsIn(part)));
}

const openKeys = (value) =>
  value.concealed ? [] : [...(value.entries?.keys() ?? []), ...children(value).flatMap(openKeys)];

function shownOf(tree, secret) {
  const scope = scopeOf();
  scope.variables.set("secret", conceal(secret));
  try {
    const value = evaluate(tree, scope);
    return [...openTexts(value), ...openKeys(value)].join();
  } catch (error) {
    if (!(error instanceof DiagnosticError)) throw error;
    return error.diagnostics.map(({ summary, detail }) => summary + detail).join();
  }
}

/** What shows of the result, or of the error, when a secret stands in for each literal in turn. */
function leaksOf(text) {
  const tree = parse(text);
  return literalsIn(tree).flatMap((literal) => {
    const original = { ...literal };
    Object.assign(literal, { kind: "variable", name: "secret" });
    const shown = secretsFor(original).map((secret) => shownOf(tree, secret));
    Object.assign(literal, original);
    return shown.filter((one) => one.includes(MARK)).map((one) => `${text} shows ${one}`);
  });
}

test("no recorded expression shows a secret that takes the place of a literal", () => {
  const texts = recorded("conformance/expressions").map(({ expr }) => expr);
  expect(texts.filter((text) => problemsOf(() => parse(text)).length === 0).flatMap(leaksOf)).toEqual([]);
});

test("no function shows a secret argument, element or key", () => {
  const calls = [...functions].flatMap(([name, { parameters }]) =>
    ['"a"', '["a"]', '{ "a" = "a" }'].map((shape) => `${name}(${parameters.map(() => shape).join()})`),
  );
  expect(calls.flatMap(leaksOf)).toEqual([]);
});
