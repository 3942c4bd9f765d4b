import { expect, test } from "vitest";
import { withEndingsOf } from "./line-endings";

test.each([
  ["a\nb\n", "a\nc\n", "a\nc\n"],
  ["a\r\nb\r\n", "a\nnew\nb\n", "a\r\nnew\r\nb\r\n"],
  ["a\r\nb", "a\nb\nc", "a\r\nb\r\nc"],
  ["a\r\nb\nc\r\n", "new\na\nb\nc\n", "new\r\na\r\nb\nc\r\n"],
  ["a\nb\r\nc\nd\n", "b\nnew\nd\n", "b\r\nnew\nd\n"],
  ["\ufeffa\n", "b\n", "\ufeffb\n"],
  ["\ufeffa\r\n", "\ufeffa\r\nb\n", "\ufeffa\r\nb\r\n"],
])("%j edited to %j is stored as %j", (original, edited, stored) =>
  expect(String(withEndingsOf(Buffer.from(original), Buffer.from(edited)))).toBe(stored),
);
