import { expect, test } from "vitest";
import { valueOf } from "@/lib/language/testing";
import { secretMatcher } from "./matching";
import { excerptScrubber, scrubber } from "./scrubber";
import { logScrubber, messageScrubber } from "./texts";

const SECRET = 'p@ss "w<rd/ü42';
const base64 = (text) => Buffer.from(text).toString("base64");

test.each([
  ["as it is", SECRET],
  ["in JSON", JSON.stringify(SECRET).slice(1, -1)],
  ["in Go's JSON", 'p@ss \\"w\\u003crd/ü42'],
  ["in a URL", encodeURIComponent(SECRET)],
  ["in a query", "p%40ss+%22w%3Crd%2F%C3%BC42"],
  ["in base64", base64(SECRET)],
  ["in hex", Buffer.from(SECRET).toString("hex")],
])("a secret is found %s", (_, spelling) => expect(scrubber([SECRET])(`<${spelling}>`)).toBe("<(sensitive value)>"));

test.each(["a:", "ab:", "abc:"])("a secret is found in the base64 of a login that starts with %s", (user) =>
  expect(scrubber([SECRET])(base64(user + SECRET))).toMatch(/^.{0,8}\(sensitive value\).{0,4}$/),
);

test.each([
  [["pin"], "the pin is spinning", "the (sensitive value) is spinning"],
  [["abcdefgh", "defghijk"], "-abcdefghijk-", "-(sensitive value)-"],
  [["first line\nsecond line"], "second line\r\n", "(sensitive value)\r\n"],
  [["", " "], "a b", "a b"],
])("%j in %j leaves %j", (secrets, text, left) => expect(scrubber(secrets)(text)).toBe(left));

test.each([
  ["sesame, and more", "(sensitive value), and more"],
  ["the key is open-se", "the key is (sensitive value)"],
  ["say sesame to open-se\n", "say sesame to open-se\n"],
  ["a one\ntwo\nsix b\n", "a (sensitive value)\n\n b\n"],
  ["two\nsix b one\ntwo\n", "(sensitive value)\n b (sensitive value)\n\n"],
])("the excerpt %j leaves %j", (text, left) =>
  expect(excerptScrubber(["open-sesame", "one\ntwo\nsix"])(text, { start: true, end: true })).toBe(left),
);

test("a message keeps a word that the plan shows anyway, as masking it would give the password away", () => {
  const container = valueOf('{ image = "postgres:16", env = [sensitive("PASSWORD=postgres")] }');
  expect(messageScrubber([container], [])("No such image: postgres:16")).toBe("No such image: postgres:16");
});

test("a log loses a variable's value without its name, and the password of a URL", () => {
  const container = valueOf('{ env = sensitive(["KEY=open-sesame", "URL=db://me:hunter22@db"]) }');
  expect(logScrubber([container], [])("open-sesame, hunter22")).toBe("(sensitive value), (sensitive value)");
});

test.each([
  ["postgres:16", true, false],
  ["db://me:postgres@db", false, true],
  ["postgres", true, true],
  ["PASSWORD=postgres", true, true],
  ["db://me:hunter2222@db", true, true],
])("in a plan made elsewhere, %s (typed by its author: %s) is secret: %s", (text, isTyped, isSecret) =>
  expect(secretMatcher(["postgres", "hunter2222"])(text, isTyped)).toBe(isSecret),
);
