import { expect, test } from "vitest";
import { foldRepeats, parseFoldedJson, unfoldRepeats } from "./repeats";

const [one, other] = ["1", "2"].map((end) => "x".repeat(100_000) + end);

test("a long string is written once, and is read back into each of its places", () => {
  const shared = { text: one };
  const value = {
    list: [shared, other, shared, "", null],
    ...JSON.parse(`{"__proto__":"${other}"}`),
    deep: [[{ one }]],
  };
  const whole = JSON.stringify(value);
  const folded = JSON.stringify(foldRepeats(value));
  expect(folded.length).toBeLessThan(201_000);
  expect(JSON.stringify(parseFoldedJson(folded)) === whole).toBe(true);
  expect(JSON.stringify(value) === whole).toBe(true);
});

test.each([[{ one, other, short: ["a", "a"], number: NaN }], [one], [null], [undefined]])(
  "what has no long repeat stays as it is (%#)",
  (value) => {
    expect(foldRepeats(value)).toBe(value);
    expect(unfoldRepeats(value)).toBe(value);
  },
);

test.each([[["__proto__", "added"]], [["text"]], [["missing", 0]]])("a repeat cannot be put at %j", (to) => {
  const folded = { repeatedStrings: [{ from: ["text"], to }], rest: { text: "a" } };
  expect(() => unfoldRepeats(folded)).toThrow("no place to go");
});
