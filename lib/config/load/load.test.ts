import { expect, test } from "vitest";
import { brief, filesOf, thrownBy } from "@/lib/config/testing";
import { loadConfiguration, missingModules } from "./load";

const load = (texts) => loadConfiguration(filesOf(texts));
const problems = (texts) => thrownBy(() => load(texts));

test("a .tofu file stands in for its .tf twin, and backups and hidden files are passed over", () => {
  const junk = Object.fromEntries(
    ["a.tf", "b.tf~", "#b.tf#", ".#b.tf", "._b.tf", "b.tf.orig"].map((name) => [name, "{{"]),
  );
  const { sources } = load({ ...junk, "a.tofu": "", "b.tf": "", "c.tofu.json": "{}" });
  expect(sources.map(({ name }) => name)).toEqual(["a.tofu", "b.tf", "c.tofu.json"]);
});

test("an override replaces the backend", () => {
  const { backend } = load({
    "main.tf": "terraform {\n cloud {}\n}",
    "override.tf": 'terraform {\n backend "local" { path = "other.tfstate" }\n}',
  });
  expect([backend.type, ...backend.settings]).toEqual(["local", ["path", "other.tfstate"]]);
});

test.each([
  [">= 1.5.0, != 1.6.1, ~> 1.5", []],
  ["1.15.2", []],
  ["~> 1", []],
  ["~> 0", []],
  ["> 1.15", []],
  ["!= 1.15", []],
  ["~> 1.5.0", ["main.tf:1 Configuration written for an older Terraform"]],
  [">= 0.13, < 1.1", ["main.tf:1 Configuration written for an older Terraform"]],
])("required_version %s passes", (pin, expected) =>
  expect(load(`terraform { required_version = "${pin}" }`).warnings.map(brief)).toEqual(expected),
);

test.each([
  ['terraform { required_version = ">= 1.16" }', "main.tf:1 Unsupported Terraform Core version"],
  ['terraform { required_version = "~> 2" }', "main.tf:1 Unsupported Terraform Core version"],
  ['action "local_command" "a" {}', "main.tf:1 Unsupported block type"],
  ['resource "a" "b" {\n provisioner "remote-exec" {}\n}', "main.tf:2 Unsupported provisioner"],
  ['module "m" { source = "./${var.x}" }', "main.tf:1 Unknown module source"],
  ['module "m" { source = "./" }', "main.tf:1 Limit exceeded"],
  ['module "m" { source = "../outside" }', "Unreadable module directory"],
])("%s is refused", (text, expected) => expect(problems(text).map(brief)).toEqual([expected]));

test("modules that call themselves twice over are refused once", () => {
  expect(problems('module "a" { source = "./" }\nmodule "b" { source = "./" }')).toHaveLength(1);
});

const remote = { "main.tf": 'module "db" { source = "git::https://ann:hunter2@example.com/db.git?ref=v1" }' };
const installed = (Source) => ({
  ...remote,
  ".terraform/modules/modules.json": JSON.stringify({ Modules: [{ Key: "db", Source, Dir: ".terraform/modules/db" }] }),
  ".terraform/modules/db/main.tf": 'module "inner" { source = "acme/inner/docker" }',
});

test("a module that is not fetched says how to get it, without its password", () => {
  const [{ summary, detail }] = problems(remote);
  expect(summary).toBe("Module not installed");
  expect(detail).toContain("plandock init");
  expect(detail).not.toContain("hunter2");
});

test("init learns of modules one level at a time, and again when a source changes", () => {
  const keys = (texts) => missingModules(filesOf(texts)).map(({ key }) => key);
  expect(keys(remote)).toEqual(["db"]);
  expect(keys(installed("git::https://ann:hunter2@example.com/db.git?ref=v1"))).toEqual(["db.inner"]);
  expect(keys(installed("git::https://ann:hunter2@example.com/db.git?ref=v0"))).toEqual(["db"]);
});
