import { expect, test } from "vitest";
import { decodeBody } from "@/lib/engine/walk/decode";
import { parseFile } from "@/lib/hcl/parser";
import { toJson } from "@/lib/values/json";
import { t } from "@/lib/values/type";

const rule = t.object({ port: t.number, peers: t.list(t.object({ name: t.string })) });
const schema = { attributes: { ingress: { type: t.set(rule), optional: true } } };
const decoded = (text) =>
  toJson(decodeBody(parseFile({ name: "main.tf", text }), schema, { variables: new Map() })).ingress;

test.each([
  ["", null],
  ["ingress = []", []],
  ['dynamic "ingress" {\n for_each = []\n content {}\n}', null],
  ["ingress { port = 1 }", [{ port: 1, peers: null }]],
  ['ingress {\n peers { name = "a" }\n}', [{ port: null, peers: [{ name: "a" }] }]],
  ['dynamic "ingress" {\n for_each = [2]\n content { port = ingress.value }\n}', [{ port: 2, peers: null }]],
])("a set of objects written as %j is %j", (text, expected) => expect(decoded(text)).toEqual(expected));

test("it cannot be both an argument and blocks", () => {
  expect(() => decoded("ingress = []\ningress {}")).toThrow("It is a block");
});
