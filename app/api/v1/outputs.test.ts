import { expect, test } from "vitest";
import { outputsJson } from "./outputs";

test.each([
  [{ kind: "string", text: "true" }, '{"sensitive":false,"value":"true"}'],
  [
    { kind: "set", items: [{ kind: "bool", text: "true" }, { kind: "null" }] },
    '{"sensitive":false,"value":[true,null]}',
  ],
  [
    { kind: "map", entries: [["__proto__", { kind: "secret", hash: "abc" }]] },
    '{"sensitive":true,"value":{"__proto__":null}}',
  ],
])("%j", (value, expected) => expect(outputsJson([["a", value]])).toBe(`{"a":${expected}}`));
