import { readFileSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { docker, resetEngine } from "@/e2e/lab/engine";
import { folder } from "@/e2e/lab/folder";

beforeEach(resetEngine);

const volume = (name, rest = "") => `resource "docker_volume" "${name}" {\n name = "${name}"\n ${rest}\n}\n`;
const label = (value) => `labels {\n label = "team"\n value = "${value}"\n}`;
const IN_MEMORY = ["--opt", "type=tmpfs", "--opt", "device=tmpfs"];

test("labels replace only a volume that Plandock is known to have made", async () => {
  const names = ["imported", "made", "older", "remade", "taken"];
  for (const name of ["imported", "taken"]) docker("volume", "create", "--label", "team=web", name);
  const all = (value) => ({
    "main.tf": names.map((name) => volume(name, label(value))).join(""),
    "import.tf": 'import {\n to = docker_volume.imported\n id = "imported"\n}\n',
  });
  const project = folder(all("web"));
  await project.apply();
  const state = JSON.parse(readFileSync(`${project.path}/terraform.tfstate`, "utf8"));
  state.resources.find(({ name }) => name === "older").instances[0].private = btoa('{"configured":[]}');
  project.write({ "terraform.tfstate": JSON.stringify(state) });
  docker("volume", "rm", "remade");
  docker("volume", "create", "--label", "team=theirs", "remade");

  project.write(all("ops"));
  expect(await project.apply()).toMatch(/Warning: The volume keeps its labels/);
  expect(docker("volume", "inspect", "--format", "{{.Labels.team}}", ...names)).toBe("web\nops\nweb\ntheirs\nweb");
  await project.plansNothing();

  await project.apply("-replace=docker_volume.taken");
  expect(docker("volume", "inspect", "--format", "{{.Labels.team}}", "taken")).toBe("ops");
});

test("a volume with options is taken over as it is, and refused if the configuration asks for others", async () => {
  docker("volume", "create", ...IN_MEMORY, "cache");
  const project = folder({ "main.tf": volume("cache", 'driver_opts = { type = "nfs", device = ":/cache" }') });
  expect(await project.failedApply()).toContain("The volume already exists with other options");
  project.write({ "main.tf": volume("cache") });
  await project.apply();
  await project.plansNothing();
});
