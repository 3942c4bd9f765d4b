import { expect, test } from "vitest";
import { redact } from "@/lib/review/testing";
import { expressionText } from "@/lib/secrets/redacted";
import { sameValue } from "@/lib/values/compare";
import { parseJson } from "@/lib/values/json";
import { readValue, withStandIns } from "./values";

// As "Change Representation" in Terraform's "JSON Output Format" has `after`, `after_unknown` and `after_sensitive`.
test.each([
  ["null", false, false, "null"],
  ["null", true, false, "(known after apply)"],
  ["9007199254740993", false, false, "9007199254740993"],
  ['{"a": 1}', { id: true }, {}, "{ a = 1, id = (known after apply) }"],
  ['["a", null]', [false, true], [], '["a", (known after apply)]'],
  ['[{"a": "x"}]', [{ b: true }], [{ a: true }], "[{ a = (sensitive value), b = (known after apply) }]"],
  ['{"a": {"b": "x"}}', {}, { a: true }, "{ a = (sensitive value) }"],
  ['{"constructor": "x"}', {}, {}, '{ constructor = "x" }'],
])("%s, with the unknowns %j and the secrets %j, is %s", (json, unknowns, secrets, expected) =>
  expect(expressionText(redact.value(readValue(parseJson(json), unknowns, [secrets])))).toBe(expected),
);

test("a number with thousands of digits is refused", () =>
  expect(() => readValue(parseJson("1e9999"))).toThrow("too long"));

test("a stand-in changes when its secret does, and only then", () => {
  const standIn = (secret) => withStandIns(redact.value(readValue({ secret }, null, [{ secret: true }])));
  expect(sameValue(standIn("one"), standIn("one"))).toBe(true);
  expect(sameValue(standIn("one"), standIn("two"))).toBe(false);
});
