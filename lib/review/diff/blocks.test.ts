import { expect, test } from "vitest";
import { blocksIn } from "./blocks";

const found = (path, text) => blocksIn(path, text).map(({ name, from, to }) => `${name} ${from}-${to}`);

test("each declaration has its lines, also below a masked default of several", () => {
  const text = `variable "key" {
  default = (sensitive default of key

)
}
terraform {}
locals {
  a = 1
  b = [
  ]
}
resource "docker_volume" "data" {
}
data "docker_network" "back" {}
module "db" { source = "./db" }
`;
  expect(found("main.tf", text)).toEqual([
    "var.key 1-5",
    "local.a 8-8",
    "local.b 9-10",
    "docker_volume.data 12-13",
    "data.docker_network.back 14-14",
    "module.db 15-15",
  ]);
});

test.each([
  ["main.tf", 'resource "a" "b" {'],
  ["notes.txt", 'resource "a" "b" {}'],
])("%s with %j has no blocks", (path, text) => expect(found(path, text)).toEqual([]));
