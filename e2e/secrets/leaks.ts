import { expect } from "vitest";
import { container, problems } from "@/e2e/with-worker";
import { readState } from "@/lib/server/history/store";
import { apply, approve } from "@/lib/server/testing";

const KEPT = `variable "key" { sensitive = true }
  resource "terraform_data" "keep" { input = var.key }\n`;
const GENERATED = `resource "random_password" "db" {
    length  = 24
    special = false
  }
  resource "terraform_data" "keep" { input = random_password.db.result }\n`;

const encodings = (source) => `resource "terraform_data" "uses" {
    input = { url = urlencode(${source}), base64 = base64encode(${source}), json = jsonencode(${source}), upper = upper(${source}) }
  }
  output "upper" { value = upper(${source}) }\n`;
const encoded = (secret) => [secret.split('"')[1], btoa(secret), secret.split('"')[1].toUpperCase()];
const given = (secret) => ({ "terraform.tfvars": `key = ${JSON.stringify(secret)}` });

const job = (script, rest) => `resource "docker_container" "job" {
    name = "job"
    image = "alpine:3.22"
    command = ["sh", "-c", ${JSON.stringify(script)}]
    ${rest}
  }\n`;

async function failedApply(team, planned) {
  const run = await planned;
  expect(run.status, problems(run)).toBe("planned");
  await approve(team.admin, run);
  await apply(team.admin, run);
  expect((await team.settled(run)).status).toBe("failed");
}

/** The ways in which release 0.1.0 let a secret out. `play` makes the runs, and `forms` gives the texts that must not show. */
export const LEAKS = [
  {
    name: "an encoding of a terraform_data's output",
    async play({ plan, applied }) {
      const main = KEPT + encodings("terraform_data.keep.output");
      await applied(plan(main, {}, given('a "first-kept" b')));
      await applied(plan(main, {}, given('a "second-kept" b')));
      await plan(KEPT, {}, given('a "second-kept" b'));
    },
    forms: () => ['a "first-kept" b', 'a "second-kept" b'].flatMap(encoded),
  },
  {
    name: "an encoding of nonsensitive()",
    play: ({ plan }) => plan(KEPT + encodings("nonsensitive(var.key)"), {}, given('a "declassified" b')),
    forms: () => encoded('a "declassified" b'),
  },
  {
    name: "the error of a plan that fails",
    async play({ plan, applied }) {
      await applied(plan(GENERATED));
      for (const key of ["terraform_data.keep.output", "strrev(terraform_data.keep.output)"])
        expect((await plan(`${GENERATED}output "bad" { value = { a = 1 }[${key}] }`)).status).toBe("failed");
    },
    async forms(workspace) {
      const [, password] = (await readState(workspace, 1)).records.join().match(/"result":"(\w+)"/);
      return [password, [...password].reverse().join("")];
    },
  },
  {
    name: "a variable that is sensitive only in a module",
    async play({ plan, applied }) {
      const main = `variable "key" {}
        variable "other" { default = "a-passed-default" }
        module "db" {
          source    = "./db"
          password  = var.key
          other     = var.other
        }
        resource "terraform_data" "also" { input = "db://\${var.key}" }`;
      const module = {
        "db/main.tf": 'variable "password" { sensitive = true }\nvariable "other" { sensitive = true }',
      };
      await applied(plan(main, { root: "." }, { ...module, ...given("first-passed-on") }));
      await applied(plan(main, { root: "." }, { ...module, ...given("second-passed-on") }));
    },
    forms: () => ["first-passed-on", "second-passed-on", "a-passed-default"],
  },
  {
    name: "the lines of a container's log",
    play: ({ plan, applied }) =>
      applied(
        plan(`${job("echo token-$((6 * 7))-printed; echo other-$((6 * 7))-line", "attach = true\nlogs = true\nmust_run = false")}
          output "lines" { value = split("\\n", docker_container.job.container_logs) }`),
      ),
    forms: () => ["token-42-printed", "other-42-line"],
  },
  {
    name: "the log of a container that fails",
    // With `wait`, the apply sees the exit however late it comes.
    play: (team) =>
      failedApply(
        team,
        team.plan(job("echo dying-$((6 * 7))-words; exit 1", 'wait = true\nhealthcheck { test = ["CMD", "false"] }')),
      ),
    forms: () => ["dying-42-words"],
    areForApprovers: true,
  },
  {
    name: "the log of a build that fails",
    play: (team) =>
      failedApply(
        team,
        team.plan(
          'resource "docker_image" "app" {\n name = "app"\n build { context = "app" }\n}',
          {},
          { "app/Dockerfile": "FROM alpine:3.22\nRUN echo build-$((6 * 7))-words; false step-with-a-token" },
        ),
      ),
    forms: () => ["build-42-words"],
    areForApprovers: true,
  },
  {
    name: "a variables file with a missing quote, or none",
    async play({ plan }) {
      for (const text of ['user = "ana\nkey = "on-the-next-line"\n', "key = never_quoted\n"])
        expect((await plan(KEPT, {}, { "terraform.tfvars": text })).status).toBe("failed");
    },
    forms: () => ["on-the-next-line", "never_quoted"],
    // The lines were looked up for each page.
    wasNotStored: true,
  },
];

export const LOOKALIKE = `variable "key" { sensitive = true }
  ${container("db", 'env = ["POSTGRES_PASSWORD=${var.key}"]\n hostname = "postgres"')}
  resource "terraform_data" "image" { input = "postgres:16" }`;
