import { constants, generateKeyPairSync, publicEncrypt } from "node:crypto";
import { gunzipSync } from "node:zlib";
import { compareSync } from "bcryptjs";
import { utils } from "ssh2";
import { describe, expect, test } from "vitest";
import { showValue } from "@/lib/values/describe";
import { sensitive } from "@/lib/values/flags";
import { string } from "@/lib/values/value";
import { evaluateConstant } from "./evaluate";
import { filesOf, parse, problemsOf, valueOf } from "./testing";
import { traversals } from "./traversals";

test.each([
  ["var.nmae", ".nmae", 'Did you mean "name"?'],
  ["uper(var.name)", "uper", 'Did you mean "upper"?'],
  ['substr(var.name, "x", 1)', '"x"', '"offset"'],
  ["[1][2]", "[2]", "from 0 to 0"],
  ["upper()", ")", "upper(str)"],
  ['[for x in [1, 2] : "a${[x]}"]', "[x]", "join()"],
])("%s points at %s, once, and says %s", (text, place, advice) => {
  const problems = problemsOf(() => valueOf(text, { name: string("web") }));
  expect(problems.map(({ span, detail }) => [text.slice(span.start, span.end), detail])).toEqual([
    [place, expect.stringContaining(advice)],
  ]);
});

test.each([
  "{}[var.secret]",
  "{ (var.secret) = 1 }.hunter",
  '{ (var.secret) = 1 }["hunter"]',
  "{ for x in [1, 2] : var.secret => x }",
  "[for x in sensitive([var.secret]) : {}[nonsensitive(x)]]",
  'sensitive([{ hunter2 = 1 }])[*]["hunter"]',
  "lookup({}, var.secret)",
  "tonumber(var.secret)",
  "transpose({ (var.secret) = 1 })",
  'regex("(${var.secret}", "")',
  "file(var.secret)",
  'yamldecode("*${var.secret}")',
  'csvdecode("a\\n${var.secret}\\"")',
  'try(jsondecode("{\\"${var.secret}\\":1,\\"${var.secret}\\":[]}"))',
  'templatefile("lookup.tftpl", { key = var.secret })',
])("the error of %s keeps the secret", (text) => {
  const files = filesOf({ "lookup.tftpl": "${{}[key]}" });
  const problems = problemsOf(() => valueOf(text, { secret: sensitive(string("hunter2")) }, { files }));
  expect(problems).toHaveLength(1);
  expect(problems[0].detail).not.toContain("hunter2");
});

const doubled = `${"[for x in ".repeat(60)}["a"]${" : [x, x]]".repeat(60)}`;
const laughs = Array.from({ length: 40 }, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}]`).join(
  "\\n",
);

test.each([
  ["a number", "1e999999999"],
  ["a product", "1e5000 * 1e5000 * 1e5000"],
  ["a width", 'format("%999999999999s", "a")'],
  ["a precision", 'format("%.999999999f", 1)'],
  ["an indent", 'indent(1e12, "a")'],
  ["a set product", "setproduct(range(1000), range(1000), range(1000))"],
  ["a string", 'replace(format("%0999s", "a"), "0", format("%0999999s", "a"))'],
  ["a value with shared parts", doubled],
  ["a YAML document with shared parts", `yamldecode("a0: &a0 1\\n${laughs}")`],
  ["nested JSON", `jsondecode("${"[".repeat(1e5)}")`],
  ["a bcrypt cost", 'bcrypt("a", 31)'],
])("%s past its limit is refused, even inside try", (_, text) => {
  expect(problemsOf(() => valueOf(`try(${text}, 1)`))).toMatchObject([
    { summary: "Limit exceeded", span: expect.anything() },
  ]);
});

test.each([
  ["validate", [false, false, false, false]],
  ["plan", [false, false, false, true]],
  ["apply", [true, true, true, true]],
])("what is known at %s", (phase, known) => {
  const { items } = valueOf('[uuid(), timestamp(), bcrypt("a", 4), plantimestamp()]', {}, { phase });
  expect(items.map(({ kind }) => kind === "string")).toEqual(known);
});

test("rsadecrypt takes a key in OpenSSH's format", () => {
  const { private: key } = utils.generateKeyPairSync("rsa", { bits: 1024 });
  const encrypted = publicEncrypt(
    { key: utils.parseKey(key).getPublicPEM(), padding: constants.RSA_PKCS1_PADDING },
    "hi",
  );
  const variables = { key: string(key), encrypted: string(encrypted.toString("base64")) };
  expect(valueOf("rsadecrypt(var.encrypted, var.key)", variables).value).toBe("hi");
});

test("bcrypt, base64gzip and rsadecrypt agree with their inverses", () => {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 1024 });
  const text = "привет ".repeat(5);
  const variables = {
    text: string(text),
    key: string(privateKey.export({ type: "pkcs1", format: "pem" })),
    encrypted: string(publicEncrypt({ key: publicKey, padding: constants.RSA_PKCS1_PADDING }, text).toString("base64")),
  };
  expect(valueOf("rsadecrypt(var.encrypted, var.key)", variables).value).toBe(text);
  expect(compareSync(text, valueOf("bcrypt(var.text, 4)", variables).value)).toBe(true);
  expect(gunzipSync(Buffer.from(valueOf("base64gzip(var.text)", variables).value, "base64")).toString()).toBe(text);
});

test.each([
  ["var.a", "Variables not allowed"],
  ['upper("a")', "Function calls not allowed"],
])("%s is not a constant", (text, summary) =>
  expect(problemsOf(() => evaluateConstant(parse(text)))).toMatchObject([{ summary }]),
);

test("traversals are the free names with their fixed steps", () => {
  const found = traversals(
    parse('[for k, v in a.b[0]["c"][d].e : { f = v.g, (k) = "${h[*].i}" } if convert(j, string)]'),
  );
  const shown = found.map(({ root, steps }) => [root, ...steps.map((step) => step.name ?? step.key)].join(" "));
  expect(shown).toEqual(["a b 0 c", "d", "h", "j"]);
});

describe("uploaded files", () => {
  const files = filesOf({ "app/main.tf": "", "app/a.txt": "a", "shared/b.txt": "b" }, "app");

  test.each([
    ['file("./a.txt")', '"a"'],
    ['file("../shared/b.txt")', '"b"'],
    ['file(abspath("../shared/b.txt"))', '"b"'],
    ['join(" ", fileset("..", "**/*.txt"))', '"app/a.txt shared/b.txt"'],
    ['fileexists("constructor")', "false"],
  ])("%s gives %s", (text, expected) => expect(showValue(valueOf(text, {}, { files }))).toBe(expected));

  test.each(['file("../../x")', 'file("/elsewhere/x")', 'fileexists("../..")', 'fileset("/", "*")', 'file("~/x")'])(
    "%s is refused",
    (text) => {
      expect(problemsOf(() => valueOf(text, {}, { files }))[0].detail).toMatch(/upload/);
    },
  );
});

test("long text is counted by what a reader takes for characters", () => {
  expect(valueOf("length(var.text)", { text: string("a👍🏽🇺🇦".repeat(2000)) }).value).toBe(6000);
});
