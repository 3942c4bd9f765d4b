import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readSchemas } from "@/lib/evaluation/jobs/schemas";
import { suggest } from "./completions";
import { outline } from "./outline";
import { findProblems } from "./problems";
import { Scope } from "./scope";

const schemas = await readSchemas(undefined, []);

const OTHERS = {
  "variables.tf": 'variable "size" {}\nlocals {\n  tags = { a = 1 }\n}\nmodule "db" { source = "./db" }',
  "more.tf.json": '{"resource": {"docker_image": {"app": {}}}, "data": [{"docker_network": {"lan": {}}}]}',
  "db/main.tf": 'variable "password" {}\noutput "url" { value = 1 }',
};

const scopeOf = (path, files) =>
  new Scope(path, new Map(Object.entries<string>(files).map(([name, text]) => [name, outline(name, text)])), schemas);

const container = (body) => `resource "docker_container" "web" {\n${body}\n}\n`;
const valid = (body) => container(`name = "web"\nimage = "nginx"\n${body}`);

function labelsAt(marked) {
  const text = marked.replace("|", "");
  const found = suggest(text, marked.indexOf("|"), scopeOf("main.tf", { ...OTHERS, "main.tf": text }));
  return found?.options.map(({ label }) => label);
}

test.each([
  ["res|", "resource", "name"],
  ['resource "dock|"', "docker_container", "docker_logs"],
  ['data "|"', "docker_logs", "random_id"],
  [container("|"), "lifecycle", "exit_code"],
  [container('im|\nname = "web"'), "image", "name"],
  [container("ports {\n|\n}"), "internal", "image"],
  [container("mounts {\nvolume_options {\nno|\n}\n}"), "no_copy", "target"],
  [container("ports {\n}\n|"), "image", "internal"],
  [container("env = {\na = [\n1]\n}\n|"), "image", "var.size"],
  [container('dynamic "|" {}'), "ports", "image"],
  [container('dynamic "ports" {\ncontent {\n|\n}\n}'), "internal", "for_each"],
  [container('dynamic "ports" {\niterator = port\ncontent {\ninternal = po|\n}\n}'), "port.value", "ports.value"],
  [container("lifecycle {\n|\n}"), "prevent_destroy", "image"],
  [container("name = va|"), "var.size", "var.password"],
  [container("name = up|"), "upper", "each.key"],
  [container("name = ea|\nfor_each = {}"), "each.key", "count.index"],
  [container('name = "a-${local.|}"'), "tags", "a"],
  [container("image = docker_image.|"), "app", "web"],
  [container("image = docker_image.app[0].ima|"), "image_id", "ports"],
  [container("name = data.docker_network.lan.|"), "driver", "image_id"],
  [container("name = docker_container.web.ports[0].|"), "external", "image"],
  [container("name = module.db.|"), "url", "password"],
  ['module "db" {\nsource = "./db"\n|\n}', "password", "url"],
  ['variable "a" {\ntype = |\n}', "list", "var.size"],
])("%j offers %s, and not %s", (text, offered, not) => {
  expect(labelsAt(text)).toContain(offered);
  expect(labelsAt(text)).not.toContain(not);
});

test.each(["# res|", container('name = "var.|"'), container("name = <<X\nvar.|\nX"), 'resource "null_resource" "na|"'])(
  "%j offers nothing",
  (text) => expect(labelsAt(text)).toBeUndefined(),
);

const problemsOf = (text, path = "main.tf") =>
  findProblems(text, scopeOf(path, { ...OTHERS, [path]: text })).map(
    ({ summary, span }) => `${summary}: ${text.slice(span.start, span.end)}`,
  );

test.each([
  [valid("user = 1 +"), [expect.stringContaining("Invalid expression")]],
  [valid("imgae = 1"), ["Unsupported argument: imgae"]],
  [valid("constructor = 1"), ["Unsupported argument: constructor"]],
  [valid("exit_code = 1"), ["Value for unconfigurable attribute: exit_code"]],
  [valid("port {}"), ["Unsupported block type: port"]],
  [valid("ports {}"), ["Missing required argument: ports"]],
  [valid('dynamic "ports" {\nfor_each = []\ncontent {\ninternal = 1\nnope = 1\n}\n}'), ["Unsupported argument: nope"]],
  ['resource "docker_contaner" "a" {}', ['Invalid resource type: "docker_contaner"']],
  [valid('user = "${var.sise}"'), ["Reference to undeclared input variable: var.sise"]],
  [valid("user = data.docker_network.wan.id"), ["Reference to undeclared resource: data.docker_network.wan"]],
  [valid("user = docker_image.app.imgae"), ["Unsupported attribute: docker_image.app.imgae"]],
  [valid("user = docker_image.app.latest"), ["Deprecated attribute: docker_image.app.latest"]],
  [valid("user = uper(local.tags.a)"), ["Call to unknown function: uper"]],
  [valid("count = 2\nuser = try(module.db.url, docker_image.app.id)\nlifecycle { ignore_changes = all }"), []],
  ['resource "aws_vpc" "a" { anything = aws_subnet.b.id }', []],
  ["moved {\nfrom = docker_image.old\nto = docker_image.app\n}", []],
])("%j has %j", (text, problems) => expect(problemsOf(text)).toEqual(problems));

test("an override need not repeat what is required, and a variable file holds only values", () => {
  expect(problemsOf(container(""), "override.tf")).toEqual([]);
  expect(problemsOf("a = [for x in [1] : x]\nb = hunter2", "prod.tfvars")).toEqual(["Not a plain value: hunter2"]);
});

test("nothing is undeclared before the other files are known", () =>
  expect(findProblems(valid("user = var.size"), Scope.unknown("main.tf"))).toEqual([]));

test.each(readdirSync("examples"))("the example %s has no error", (name) => {
  const paths = readdirSync(`examples/${name}`, { recursive: true, encoding: "utf8" }).filter((path) =>
    path.endsWith(".tf"),
  );
  const files = Object.fromEntries(paths.map((path) => [path, readFileSync(`examples/${name}/${path}`, "utf8")]));
  expect(paths.flatMap((path) => findProblems(files[path], scopeOf(path, files)).map(({ detail }) => detail))).toEqual(
    [],
  );
});
