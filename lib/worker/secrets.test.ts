import fc from "fast-check";
import { expect, test } from "vitest";
import { valueOf } from "@/lib/language/testing";
import { db } from "@/lib/server/database/client";
import { seenBy, unencryptedData } from "@/lib/server/erasing/testing";
import { readState } from "@/lib/server/history/store";
import { newWorkspace, person, queueRun, withDatabase } from "@/lib/server/testing";
import { takeTo } from "./testing";

withDatabase();

// In each expression, X stands for the secret so far.
const FUNCTIONS = [
  "upper(X)",
  "strrev(X)",
  "urlencode(X)",
  "base64encode(X)",
  "jsonencode({ a = X })",
  "sha256(X)",
  '"db://${X}@db"',
  'format("%s!", X)',
  'replace(X, "/[aeiou]/", "0")',
  'join("_", split("-", X))',
  "keys({ (X) = 1 })[0]",
  "[for key, value in { (X) = 1 } : key][0]",
  "one(toset([X]))",
  'try(X, "")',
  'true ? X : ""',
  'lookup({ a = X }, "a")',
  "yamldecode(yamlencode([X]))[0]",
  "nonsensitive(sensitive(X))",
];

const steps = fc.oneof(
  fc.constantFrom(...FUNCTIONS).map((expression) => ({ expression })),
  fc.constantFrom(
    { expression: "nonsensitive(sensitive(X))" },
    { block: 'resource "terraform_data" "NAME" { input = X }', read: "terraform_data.NAME.output" },
    { block: 'resource "terraform_data" "NAME" { input = { a = [X] } }', read: "terraform_data.NAME.output.a[0]" },
    { block: 'module "NAME" {\n source = "./relay"\n given = X\n}', read: "module.NAME.taken" },
    { block: 'module "NAME" {\n source = "./keeper"\n given = X\n}', read: "module.NAME.taken" },
  ),
);

const MODULES = {
  "relay/main.tf": 'variable "given" {}\noutput "taken" { value = var.given }',
  "keeper/main.tf": `variable "given" {}
    resource "terraform_data" "kept" { input = var.given }
    output "taken" { value = terraform_data.kept.output }`,
  "vault/main.tf": 'variable "given" { sensitive = true }',
};

const SOURCES = [
  'variable "secret" { sensitive = true }',
  'variable "secret" {}\nmodule "vault" {\n source = "./vault"\n given = var.secret\n}',
];

const FAILURES = [
  "{ a = 1 }[X]",
  "tonumber(X)",
  "tobool(X)",
  "X + 1",
  "file(X)",
  'regex("^$", X)',
  "cidrhost(X, 1)",
  'timeadd(X, "1h")',
  'jsondecode(format("{%s", X))',
  "lookup({ a = 1 }, X)",
  "{ for key in [X, X] : key => 1 }",
].map((expression) => `resource "terraform_data" "bad" { input = ${expression} }`);
const REFUSALS = [
  'resource "terraform_data" "bad" { for_each = toset([X]) }',
  'resource "terraform_data" "bad" { count = X }',
  'resource "random_string" "bad" { length = X }',
  'resource "time_sleep" "bad" { create_duration = X }',
  'resource "terraform_data" "bad" {\n lifecycle {\n precondition {\n condition = X == ""\n error_message = "Not ${X}."\n }\n }\n}',
];

function chainOf(source, chain) {
  const blocks = [source, "locals { v0 = var.secret }"];
  chain.forEach(({ expression, block = "", read }, index) => {
    const fill = (text) => text.replaceAll("NAME", `step${index}`).replaceAll("X", `local.v${index}`);
    blocks.push(fill(block), `locals { v${index + 1} = ${fill(expression ?? read)} }`);
  });
  return `${blocks.join("\n")}
    locals { last = nonsensitive(sensitive(local.v${chain.length})) }
    resource "terraform_data" "end" { input = local.last }
    output "end" { value = local.last }\n`;
}

const formsOf = (secret, chain) =>
  chain.reduce(
    (forms, { expression = "X" }) => [
      ...forms,
      valueOf(expression.replaceAll("X", () => JSON.stringify(forms.at(-1)))).value,
    ],
    [secret],
  );

test("no form of a secret reaches a reader or the unencrypted database, whether the plan succeeds or fails", async () => {
  const admin = await person("admin");
  const secrets = fc.noBias(fc.tuple(fc.uuid(), fc.uuid())).map((ids) => ids.map((id, at) => `Pass${at}/${id}+w`));
  const property = fc.asyncProperty(
    fc.constantFrom(...SOURCES),
    fc.array(steps, { minLength: 1, maxLength: 6 }),
    fc.constantFrom(...FAILURES, ...REFUSALS),
    secrets,
    async (source, chain, failure, [first, second]) => {
      const workspace = await newWorkspace(admin);
      const main = chainOf(source, chain);
      const runs = [];
      async function run(text, secret, expected) {
        const files = { ...MODULES, "main.tf": text, "terraform.tfvars": `secret = "${secret}"` };
        runs.push(await takeTo(expected, admin, queueRun(admin, workspace, files, { root: "." })));
      }
      await run(main, first, "applied");
      await run(main + failure.replaceAll("X", "local.last"), first, "failed");
      await run(main, second, "applied");
      await run("", second, "planned");

      const stored = await readState(await db().workspace.findUnique({ where: { name: workspace } }), 1);
      expect(JSON.parse(stored.outputs).end).toContain(formsOf(first, chain).at(-1));
      const open = [await unencryptedData(), ...(await Promise.all(runs.map((run) => seenBy(admin, run))))].join();
      // A page may cut a value short or escape it, so a stretch of its letters and digits is looked for.
      const stretchOf = (form) =>
        form
          .match(/[A-Za-z\d]{12,}/g)
          .at(-1)
          .slice(0, 40);
      for (const form of [first, second].flatMap((secret) => formsOf(secret, chain)))
        expect(open.includes(stretchOf(form)), `${form} shows`).toBe(false);
    },
  );
  await fc.assert(property, { seed: 13, numRuns: 25, endOnFailure: true });
});
