import { expect, test } from "vitest";
import { docker, resetEngine } from "@/e2e/lab/engine";
import { folder } from "@/e2e/lab/folder";

test("what only the host can tell is found before anything stops", async () => {
  resetEngine();
  docker("network", "create", "--subnet", "10.80.0.0/24", "taken");
  docker("run", "--detach", "--name", "taken", "--publish", "8091:80", "nginx:1.28-alpine");
  const project = folder({
    "main.tf": `
      variable "name" { default = "web" }
      variable "port" { default = 8090 }
      variable "subnet" { default = "10.81.0.0/24" }
      variable "address" { default = null }
      variable "network" { default = null }
      resource "docker_network" "back" {
        name = "back"
        ipam_config { subnet = var.subnet }
      }
      resource "docker_container" "web" {
        name  = var.name
        image = "nginx:1.28-alpine"
        networks_advanced {
          name         = coalesce(var.network, docker_network.back.name)
          ipv4_address = var.address
        }
        ports {
          internal = 80
          external = var.port
          ip       = "127.0.0.1"
        }
      }`,
  });
  await project.apply();
  const running = docker("ps", "--quiet");
  expect(await project.failedApply("-var=name=taken")).toMatch(/name is taken.*main.tf line 12/);
  expect(await project.failedApply("-var=port=8091")).toContain("port is taken");
  expect(await project.failedApply("-var=network=bakc")).toContain("no such network");
  expect(await project.failedApply("-var=address=10.82.0.5")).toContain("outside the subnets");
  expect(await project.failedApply("-var=subnet=10.80.0.0/16")).toContain("overlaps");
  expect(docker("ps", "--quiet")).toBe(running);
  await project.apply("-var=name=shop", "-var=subnet=10.81.0.0/16", "-var=address=10.81.1.5");
});
