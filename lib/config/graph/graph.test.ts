import { expect, test } from "vitest";
import { loadConfiguration } from "@/lib/config/load/load";
import { filesOf } from "@/lib/config/testing";
import { declarationGraph } from "./graph";

const edges = (texts) =>
  Object.fromEntries(
    declarationGraph(loadConfiguration(filesOf(texts))).map((node) => [node.address, node.dependsOn.sort()]),
  );
const docker = 'provider["registry.terraform.io/kreuzwerker/docker"]';

test("references run through a module's variables and outputs, one value at a time", () => {
  expect(
    edges({
      "main.tf": `
        variable "name" {}
        module "db" {
          source = "./db"
          name   = var.name
        }
        output "one" { value = module.db.url }
        output "all" { value = module.db }`,
      "db/main.tf": `
        variable "name" {}
        resource "docker_volume" "data" { name = var.name }
        output "url" { value = "db" }`,
    }),
  ).toEqual({
    "var.name": [],
    [docker]: [],
    "module.db": [],
    "module.db.var.name": ["module.db", "var.name"],
    "module.db.docker_volume.data": ["module.db", "module.db.var.name", docker],
    "module.db.output.url": ["module.db"],
    "output.one": ["module.db.output.url"],
    "output.all": ["module.db", "module.db.docker_volume.data", "module.db.output.url", "module.db.var.name"],
  });
});

test.each(["hashicorp/docker", "terraform-providers/docker", "registry.opentofu.org/Kreuzwerker/docker"])(
  "%s is the built-in provider",
  (source) => {
    const text = `terraform {\n required_providers { docker = { source = "${source}" } }\n}\nresource "docker_volume" "a" {}`;
    expect(edges(text)["docker_volume.a"]).toEqual([docker]);
  },
);

test("a chain may be longer than the stack is deep", () => {
  const links = Array.from({ length: 15_000 }, (_, index) => `n${index} = local.n${index + 1}`);
  expect(Object.keys(edges(`locals {\n${links.join("\n")}\nn15000 = 0\n}`))[0]).toBe("local.n15000");
});
