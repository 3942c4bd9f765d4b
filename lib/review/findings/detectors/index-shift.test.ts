import { expect, test } from "vitest";
import { created, deleted, kept, replaced, said, updated } from "@/lib/review/findings/testing";
import { indexShift } from "./index-shift";

/** The changes from one list of names to another. Each instance also has a port that goes by its position. */
function going(from, to, { address = (at) => `aws_subnet.a[${at}]`, release = 1 } = {}) {
  const object = (name, at, release, id) =>
    `{ name = "${name}", port = ${8000 + at}, release = ${release}, id = ${id} }`;
  return Array.from({ length: Math.max(from.length, to.length) }, (_, at) => {
    const [before, after] = [object(from[at], at, 1, `"${at}"`), object(to[at], at, release, "later")];
    if (!to[at]) return deleted(address(at), before);
    if (!from[at]) return created(address(at), after);
    return from[at] === to[at] && release === 1 ? kept(address(at), before) : replaced(address(at), before, after);
  });
}

test.each([
  ["abc", "bc", "a[0] and aws_subnet.a[1] will"],
  ["abc", "ac", "alone, aws_subnet.a[1] will"],
  ["a", "xa", "alone, aws_subnet.a[1] will"],
  ["ab", "ba", "a[0] and aws_subnet.a[1] will"],
])("from %s to %s positions shift", async (from, to, message) =>
  expect(await said(indexShift, going(from, to))).toContain(message),
);

test("positions shift where objects are renamed in place, but not where only a setting moves on", async () => {
  const shifting = (name) => [
    updated("aws_iam_user.a[0]", `{ ${name} = "a" }`, `{ ${name} = "b" }`),
    deleted("aws_iam_user.a[1]", `{ ${name} = "b" }`),
  ];
  expect(await said(indexShift, shifting("name"))).toContain("a[0] will be changed into what");
  expect(await said(indexShift, shifting("path"))).toBe("");
});

test("positions shift in a counted module too", async () => {
  expect(await said(indexShift, going("abc", "bc", { address: (at) => `module.m[${at}].aws_subnet.a` }))).toMatch(
    /^module.m.aws_subnet.a: /,
  );
});

test.each([
  ["the last goes", going("abc", "ab")],
  ["one is added at the end", going("ab", "abc")],
  ["one is edited", going("abc", "axc")],
  ["one becomes like another that stays", going("abb", "bbb")],
  ["all would be replaced anyway", going("abc", "bc", { release: 2 })],
  ["they have keys", going("ab", "ba", { address: (at) => `aws_subnet.a["k${at}"]` })],
])("nothing shifts when %s", async (_when, changes) => expect(await said(indexShift, changes)).toBe(""));
