import { expect, test } from "vitest";
import { fromStoredJson, toStoredJson } from "@/lib/engine/schema/stored-json";
import { parseExpression } from "@/lib/hcl/parser";
import { evaluateConstant } from "@/lib/language/evaluate";
import { sameValue } from "@/lib/values/compare";
import { convert } from "@/lib/values/convert";
import { sameType, t } from "@/lib/values/type";
import { unknown } from "@/lib/values/value";
import { pack, unpack } from "./packing";

const valueOf = (text, type) => convert(evaluateConstant(parseExpression({ name: "test", text })), type);
const bytes = (hex) => ({ msgpack: Buffer.from(hex, "hex") });

test.each([
  ["[0, -1, 0.1, 0.5, 4294967296, 12345678901234567890, 1e40]", t.list(t.number)],
  ['{ "__proto__" = "é", "10" = "", "9" = null }', t.map(t.string)],
  ['[{ a = [1, "x"] }]', t.list(t.object({ a: t.dynamic }))],
  ['{ a = { value = 1, type = "string" }, b = null }', t.object({ a: t.dynamic, b: t.dynamic })],
  ['["b", "a"]', t.set(t.string)],
])("%s comes back from a plugin, and from state, as it was", (text, type) => {
  const value = valueOf(text, type);
  for (const back of [unpack(pack(value, type), type), fromStoredJson(toStoredJson(value, type), type)])
    expect([sameValue(back, value), sameType(back.type, value.type)]).toEqual([true, true]);
});

test.each([
  ["d40000", unknown(t.string)],
  ["c7070c8201c202a26964", { ...unknown(t.string), facts: { notNull: true, prefix: "id" } }],
  ["c7050c8205010603", { ...unknown(t.list(t.bool)), facts: { min: 1, max: 3 } }],
])("the unknown %s", (hex, value) => {
  expect(Buffer.from(pack(value, value.type).msgpack).toString("hex")).toBe(hex);
  expect(unpack(bytes(hex), value.type)).toMatchObject(value);
});

test("a 64-bit integer keeps its digits, and a value of another type is refused", () => {
  expect(sameValue(unpack(bytes("cfffffffffffffffff"), t.number), valueOf("18446744073709551615", t.number))).toBe(
    true,
  );
  expect(() => unpack(bytes("c3"), t.string)).toThrow("where the schema has a string");
});
