import { expect, test } from "vitest";
import { loadConfiguration } from "@/lib/config/load/load";
import { filesOf } from "@/lib/config/testing";
import { secretPartsOf } from "./passed-on";

const MODULES = {
  "db/main.tf": 'variable "password" { sensitive = true }\nvariable "name" { default = "" }',
  "app/main.tf": 'variable "login" {}\nmodule "db" {\n source = "../db"\n password = var.login.password\n}',
  "relay/main.tf": 'variable "given" {}\noutput "taken" { value = var.given }',
};
const call = (name, folder, body) => `module "${name}" {\n source = "./${folder}"\n ${body}\n}\n`;
const db = (password, rest = "") => call("db", "db", `password = ${password}\n ${rest}`);

test.each([
  [db("var.a"), [[]]],
  [db('"${var.a}"'), [[]]],
  [db('"x"', "name = var.a"), []],
  [db('"db://${var.a}"'), []],
  [db("upper(var.a)"), []],
  [db('var.a ? "x" : "y"'), []],
  [db('true ? "x" : var.a'), [[]]],
  [db('coalesce(var.a, "x")'), [[]]],
  [db("var.a.users[0].key"), [["users", 0, "key"]]],
  [db('lookup(var.a, "key", "")'), [["key"]]],
  [db("[for user in var.a : user.key]"), [[null, "key"]]],
  [db("var.a[*].key"), [[null, "key"]]],
  [db("each.value.key", "for_each = var.a"), [[null, "key"]]],
  [db("local.b.key") + 'locals { b = { key = var.a, name = "n" } }', [[]]],
  [db("local.b.key") + 'locals { b = { key = "k", name = var.a } }', []],
  [db("terraform_data.b.output") + 'resource "terraform_data" "b" { input = var.a }', [[]]],
  [call("app", "app", "login = var.a"), [["password"]]],
  [db("module.one.taken") + call("one", "relay", "given = var.a"), [[]]],
  [db("module.one.taken") + call("one", "relay", 'given = "x"') + call("two", "relay", "given = var.a"), []],
  [db("local.b") + "locals { b = [local.b.x, local.b.y, var.a][0] }", []],
])("with %j, the secret parts of var.a are %j", (text, parts) => {
  const configuration = loadConfiguration(filesOf({ ...MODULES, "main.tf": `variable "a" {}\n${text}` }));
  expect(secretPartsOf(configuration, ".", "a")).toEqual(parts);
});
