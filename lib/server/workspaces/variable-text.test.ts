import { expect, test } from "vitest";
import { checkVariableText, readTfvars } from "./variable-text";

const EXPECTED = [
  { name: "stage", type: "string", text: "прод ${x}" },
  { name: "offset", type: "number", text: "-1.5" },
  { name: "on", type: "bool", text: "true" },
  { name: "tags", type: "expression", text: '["$${a}", "/"]' },
];

test.each([
  'stage = "прод $${x}"\noffset = -1.5 # why\non = true\ntags = ["$${a}", "/"]',
  '\uFEFFstage = "прод $${x}"\r\n\toffset = -1.5\r\non = true\r\ntags = ["$${a}", "/"]\r\n',
  '{"stage": "прод ${x}", "offset": -1.5, "on": true, "tags": ["${a}", "\\/"]}',
])("%j is imported with its types", (text) => expect(readTfvars(text, false)).toEqual(EXPECTED));

test.each([
  ['a = 1\nb = "open', "error on line 2"],
  ['variable "a" {}', "has a variable block"],
])("%j is refused", (text, message) => expect(() => readTfvars(text, false)).toThrow(message));

test.each([
  ["bool", "yes", "true or false"],
  ["number", "1,5", "is a number"],
  ["expression", "[1,", "error on line 1"],
])("a %s cannot be %j", (type, text, message) =>
  expect(() => checkVariableText({ name: "a", type, text }, false)).toThrow(message),
);
