import fc from "fast-check";
import { expect, test } from "vitest";
import { valueOf } from "@/lib/language/testing";
import { sameValue } from "./compare";
import { convert } from "./convert";
import { showValue, typeExpression } from "./describe";
import { decodeValue, encodeValue } from "./encoding";
import {
  conceal,
  containsSensitive,
  markSensitive,
  sensitive,
  sensitivePaths,
  withDeclaredFlags,
  withFlags,
  withoutFlags,
} from "./flags";
import { fromJson, parseJson, stringifyJson, toJson, typeFromJson, typeToJson } from "./json";
import { formatNumber, fromDouble, parseNumber, toJsNumber } from "./number";
import { valueAt } from "./path";
import { set } from "./set";
import { sameType, t } from "./type";
import { bool, list, map, nullOf, number, object, string, tuple, unknown } from "./value";

const settings = { seed: 4, numRuns: 300 };
const keys = fc.constantFrom("a", "b", "10", "9", "__proto__", "constructor", "я");
const texts = fc.string({ unit: "grapheme", maxLength: 4 }).map(string);
const numbers = fc
  .tuple(fc.bigInt(), fc.integer({ min: -90, max: 20 }))
  .map(([digits, power]) => number(parseNumber(`${digits}e${power}`)));

const values = (extraLeaves, decorate = (value) => value) =>
  fc.letrec((tie) => ({
    value: decorate(
      fc.oneof(
        { maxDepth: 3 },
        fc.oneof(texts, numbers, fc.boolean().map(bool), fc.constant(nullOf(t.list(t.string))), ...extraLeaves),
        fc.array(texts, { maxLength: 3 }).map((items) => set(t.string, items)),
        tie("value").map((item) => list(item.type, [item, item])),
        fc.tuple(keys, tie("value")).map((entry) => map(entry[1].type, [entry])),
        fc.array(tie("value"), { maxLength: 3 }).map(tuple),
        fc.array(fc.tuple(keys, tie("value")), { maxLength: 3 }).map(object),
      ),
    ),
  })).value;

const flagged = values([fc.constant(unknown(t.number))], (value) =>
  fc
    .tuple(value, fc.constantFrom({}, {}, { sensitive: true }, { ephemeral: true }, { concealed: true }))
    .map(([inner, flags]) => withFlags(withDeclaredFlags(inner, flags), flags)),
);

test("a value survives JSON, given its type", () => {
  const property = fc.property(values([]), (value) => {
    const type = typeFromJson(typeToJson(value.type));
    const read = fromJson(parseJson(stringifyJson(toJson(value), 2)), type);
    expect(sameValue(read, value) && sameType(read.type, value.type)).toBe(true);
  });
  fc.assert(property, settings);
});

test("a value survives encoding with its unknowns and flags", () => {
  const property = fc.property(flagged, (value) => {
    expect(decodeValue(JSON.parse(JSON.stringify(encodeValue(value))))).toEqual(value);
  });
  fc.assert(property, settings);
});

test("sensitive paths put back what withoutFlags takes away", () => {
  const property = fc.property(flagged, (value) => {
    const paths = sensitivePaths(value);
    expect(containsSensitive(withoutFlags(value))).toBe(false);
    expect(sensitivePaths(markSensitive(withoutFlags(value), paths))).toEqual(paths);
  });
  fc.assert(property, settings);
});

test("a double comes back exactly", () => {
  const property = fc.property(fc.double({ noNaN: true }), (double) =>
    Object.is(toJsNumber(fromDouble(double)), double),
  );
  fc.assert(property, settings);
});

test("a JavaScript fraction is read as it prints", () => expect(formatNumber(number(0.1).value)).toBe("0.1"));

test("JSON keeps long numbers, and is written as Terraform writes it", () => {
  const json = parseJson('{"10": [12345678901234567890, "1e5"], "9": "<a>", "b": {}}');
  expect(stringifyJson(json)).toBe('{"10":[12345678901234567890,"1e5"],"9":"\\u003ca\\u003e","b":{}}');
  expect(typeExpression(fromJson(json, t.dynamic).type)).toBe(
    "object({ 10 = tuple([number, string]), 9 = string, b = object({}) })",
  );
});

test("attributes that JSON lacks are null", () => {
  expect(showValue(fromJson({ extra: 1 }, t.object({ constructor: t.string })))).toBe(
    '{\n  "constructor" = tostring(null)\n}',
  );
});

test("an element of a set keeps its own flag, even as a repeat, but the set counts whole", () => {
  const value = set(t.string, [string("b"), string("a"), sensitive(string("a"))]);
  expect(value.items.map(showValue)).toEqual(["(sensitive value)", '"b"']);
  expect(sensitivePaths(object({ env: value }))).toEqual([["env"]]);
});

test("a part of a sensitive value is sensitive", () => {
  const value = valueOf("{ a = sensitive([{ b = 1 }]) }");
  expect([valueAt(value, ["a", 0, "b"]).sensitive, valueAt(value, ["a", 1])]).toEqual([true, undefined]);
});

test("a failed conversion says where, but not the keys of a sensitive value", () => {
  const type = t.list(t.map(t.number));
  expect(() => convert(valueOf('[{ port = "x" }]'), type)).toThrow('element 0: attribute "port": a number is required');
  expect(() => convert(valueOf('[sensitive({ port = "x" })]'), type)).toThrow("element 0: a number is required");
});

test("a map that many modules take as a secret is copied once", () => {
  const map = valueOf('{ a = "b" }');
  expect(sensitive(map).entries).toBe(conceal(map).entries);
  expect(conceal(sensitive(map)).entries).toBe(conceal(map).entries);
});
