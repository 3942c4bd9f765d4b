// The frames are those of "Stream format" under ContainerAttach in Docker's Engine API.
import { expect, test } from "vitest";
import { logText } from "./logs";

test.each([
  ["no frame", "", ""],
  ["standard output and error, in order", "01000000 00000002 610a 02000000 00000002 620a", "a\nb\n"],
  ["an empty frame", "01000000 00000000 01000000 00000001 61", "a"],
  ["a character split over two frames", "01000000 00000001 c3 01000000 00000001 a9", "é"],
  ["a header that is cut off", "01000000 00000001 61 010000", "a"],
])("a log with %s", (_, hex, expected) =>
  expect(logText(Buffer.from(hex.replaceAll(" ", ""), "hex"), false)).toBe(expected),
);

test("a terminal's log has no frames", () =>
  expect(logText(Buffer.from("plain text\r\n"), true)).toBe("plain text\r\n"));
