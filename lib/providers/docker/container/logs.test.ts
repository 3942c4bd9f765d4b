// The frames are those of "Stream format" under ContainerAttach in Docker's Engine API.
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { collectLog } from "./logs";

test.each([
  ["no frame", "", ""],
  ["standard output and error, in order", "01000000 00000002 610a 02000000 00000002 620a", "a\nb\n"],
  ["an empty frame", "01000000 00000000 01000000 00000001 61", "a"],
  ["a character split over two frames", "01000000 00000001 c3 01000000 00000001 a9", "é"],
  ["a header that is cut off", "01000000 00000001 61 010000", "a"],
])("a log with %s", async (_, hex, text) => {
  const bytes = Buffer.from(hex.replaceAll(" ", ""), "hex");
  for (const chunks of [[bytes], Array.from(bytes, (byte) => Buffer.of(byte))])
    expect(await collectLog(Readable.from(chunks), false)).toEqual({ text, isCut: false });
});

const line = (number) => `${String(number).padStart(9)}\r\n`.padStart(1000);
const lines = (from, to) => Array.from({ length: to - from }, (_, index) => line(from + index));

test.each([
  ["at the limit is whole", lines(0, 1000), lines(0, 1000), false],
  ["past the limit keeps its end", lines(0, 5000), lines(4000, 5000), true],
  ["that is cut within a line loses that line", [...lines(0, 1000), "end"], [...lines(1, 1000), "end"], true],
])("a terminal's log %s", async (_, printed, kept, isCut) => {
  const stream = Readable.from(printed.map((text) => Buffer.from(text)));
  expect(await collectLog(stream, true)).toEqual({ text: kept.join(""), isCut });
});
