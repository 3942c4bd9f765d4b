import { expect, test } from "vitest";
import { assignments, each, nanoseconds, once, orElse, scaled, shape } from "./wire";

// As Go's Duration.String prints them.
test.each([
  [0, "0s"],
  [1, "1ns"],
  [1100, "1.1µs"],
  [2_200_000, "2.2ms"],
  [100e6, "100ms"],
  [3.3e9, "3.3s"],
  [60e9, "1m0s"],
  [245_001e6, "4m5.001s"],
  [3600e9, "1h0m0s"],
  [18_367_001e6, "5h6m7.001s"],
])("%i nanoseconds are %s", (count, text) => {
  expect(nanoseconds.read(count)).toBe(text);
  expect(nanoseconds.write(text)).toBe(count);
});

test.each([
  ["a path", shape({ a: "X.A", b: "X.B" }), { a: 0, b: false }, { X: { A: 0, B: false } }],
  ["a list of blocks", each(shape({ a: "A" })), [{ a: 1 }, { a: 2 }], [{ A: 1 }, { A: 2 }]],
  ["a single block", once(shape({ a: "A" })), [{ a: 1 }], { A: 1 }],
  ["no block", once(shape({ a: "A" })), [], undefined],
  ["a scaled number", scaled(1024), 2, 2048],
  ["no limit", scaled(1024), -1, -1],
  ["assignments", assignments, ["a=b=c", "empty=", "lines=1\n2"], { a: "b=c", empty: "", lines: "1\n2" }],
])("%s is written and read back", (_, wire, value, json) => {
  expect(wire.write(value)).toEqual(json);
  expect(wire.read(json)).toEqual(value);
});

test("what is unset or empty is not written", () =>
  expect(shape({ a: "X.A", b: "B" }).write({ a: "", b: undefined })).toStrictEqual({}));

test("Go's null reads as left out", () => {
  const wire = shape({ a: "X.A", list: ["List", each(shape({}))], mode: ["Mode", orElse("vip")] });
  expect(wire.read({ X: null, List: null, Mode: null })).toStrictEqual({ a: undefined, list: [], mode: "vip" });
});
