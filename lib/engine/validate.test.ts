import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { brief, thrownBy } from "@/lib/config/testing";
import { Project, boxBlock, errorsOf } from "./testing";
import { validate } from "./validate";

async function diagnosticsOf(texts) {
  const project = new Project(texts);
  const refusals = thrownBy(() => project.environment);
  return refusals.length > 0 ? refusals : validate(project.environment);
}

/** A cycle's members come in no fixed order. */
const steady = (errors) =>
  [...new Set(errors)]
    .map((error) => error.replace(/(?<=^Cycle: ).+/, (members) => members.split(", ").sort().join(", ")))
    .sort();

describe.each(["e2e/conformance/validate.jsonl", "e2e/cases/validate.jsonl"])("%s, recorded from Terraform", (path) => {
  const cases = readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  test.each(cases)("$name", async ({ files, errors }) => {
    const expected = errors.map(({ summary, file, line }) => (file ? `${file}:${line} ${summary}` : summary));
    expect(steady(errorsOf(await diagnosticsOf(files)))).toEqual(steady(expected));
  });
});

test.each([
  ['resource "aws_vpc" "a" {}', "main.tf:1 Unsupported provider"],
  [boxBlock("a", 'name = "a"', "constructor = 1"), "main.tf:3 Unsupported argument"],
  ['resource "constructor" "a" { provider = fake }', "main.tf:1 Invalid resource type"],
  [boxBlock("a", 'name = "a"', 'note = "bad"'), "main.tf:3 Refused"],
  [boxBlock("a", "count = 1e9", 'name = "a"'), "main.tf:2 Limit exceeded"],
  [
    `terraform {\n required_providers { fake = "~> 1.0" }\n}\n${boxBlock("a", 'name = "a"')}`,
    "main.tf:2 Provider version pin not met",
  ],
])("%s gives %s", async (text, expected) => expect((await diagnosticsOf(text)).map(brief)).toEqual([expected]));
