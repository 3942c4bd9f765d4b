import { execFileSync } from "node:child_process";
import { chmodSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { Flags } from "@/lib/cli/terraform/flags";
import { enterFolder } from "@/lib/cli/testing";
import { runForm } from "./form";

const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, ""]));

async function sent({ include = [], flags = [], limits = { uploadMb: 1, uploadFiles: 100 } } = {}) {
  const form = await runForm(
    { include, configuration: true },
    new Flags(flags.map(([name, value]) => ({ name, value }))),
    limits,
  );
  const input = Buffer.from(await form.get("files").arrayBuffer());
  const tar = (options) => execFileSync("tar", [options], { input, encoding: "utf8" }).trim().split("\n");
  return { form, paths: tar("-tz").sort(), listing: tar("-tvz").join("\n") };
}

test("state, plans, clutter and what is ignored stay behind; fetched modules and modes go along", async () => {
  enterFolder({
    "main.tf": 'module "net" { source = "git::https://example.com/net.git" }',
    ".terraformignore": ".terraform/\n*.log\nbuild/\n/top.txt",
    "site/.terraformignore": "!keep.log",
    ".terraform/modules/modules.json":
      '{"Modules":[{"Key":"net","Source":"git::https://example.com/net.git","Dir":".terraform/modules/net"}]}',
    ...empty(".terraform/modules/net/main.tf", ".terraform/modules/net/.git/HEAD", ".terraform/providers/docker"),
    ...empty(
      "terraform.tfstate",
      "terraform.tfstate.backup",
      "terraform.tfstate.d/dev/terraform.tfstate",
      "tfplan",
      "a.tfplan",
    ),
    ...empty(".plandock/journal", ".DS_Store", "other/.terraform/terraform.tfstate", "a.log", "build/out", "top.txt"),
    ...empty("site/top.txt", "site/keep.log", "site/drop.log", "start.sh"),
  });
  chmodSync("start.sh", 0o755);
  const { form, paths, listing } = await sent();
  expect(form.get("root")).toBe(".");
  expect(paths).toEqual([
    ".terraform/modules/modules.json",
    ".terraform/modules/net/main.tf",
    ".terraformignore",
    "main.tf",
    "site/.terraformignore",
    "site/keep.log",
    "site/top.txt",
    "start.sh",
  ]);
  expect(listing).toMatch(/^-rwxr-xr-x .* start.sh$/m);
});

test("modules and included paths above the root are sent, and nothing else from there", async () => {
  enterFolder({
    "infra/prod/main.tf": 'module "a" { source = "../modules/a" }',
    "infra/modules/a/main.tf": 'module "b" { source = "../b" }',
    ".terraformignore": "*.md",
    ...empty("infra/modules/b/main.tf", "infra/modules/b/README.md", "infra/modules/unused/main.tf", "app/Dockerfile"),
  });
  process.chdir("infra/prod");
  const modules = ["modules/a/main.tf", "modules/b/main.tf", "prod/main.tf"];
  expect((await sent()).paths).toEqual(modules);
  const { form, paths } = await sent({ include: ["../../app"] });
  expect(paths).toEqual(["app/Dockerfile", ...modules.map((path) => `infra/${path}`)]);
  expect(form.get("root")).toBe("infra/prod");
  await expect(sent({ include: ["../none"] })).rejects.toThrow("There is no ../none to include.");
});

test("every file of variables is sent under a name that marks it so, and the last value given wins", async () => {
  enterFolder({ "root/main.tf": "", "root/a.tfvars": "a = 1", "secret.json": '{"b": 1}' });
  process.chdir("root");
  const { form, paths } = await sent({
    flags: [
      ["var", "b=early"],
      ["var-file", "./a.tfvars"],
      ["var-file", "../secret.json"],
      ["var", "a=late"],
    ],
  });
  expect(form.getAll("var")).toEqual(["a=late"]);
  expect(form.getAll("var-file")).toEqual(["a.tfvars", ".var-files/2-secret.json.tfvars.json"]);
  expect(paths).toEqual([".var-files/2-secret.json.tfvars.json", "a.tfvars", "main.tf"]);
});

test.each(["../private.txt", "../missing"])("a link to %s, outside the project, is refused", async (target) => {
  enterFolder(empty("root/main.tf", "private.txt"));
  process.chdir("root");
  symlinkSync(target, "link");
  await expect(sent()).rejects.toThrow("The link link leads outside the project.");
});

test("a link is sent as a link, unless it leads to what is never sent", async () => {
  const top = enterFolder(empty("root/main.tf", "root/app/Dockerfile", "root/terraform.tfstate", "private.txt"));
  process.chdir("root");
  const links = { alias: "app", "app/key": "../../private.txt", dangling: "missing", loop: "loop", up: "." };
  for (const [path, target] of Object.entries(links)) symlinkSync(target, path);
  symlinkSync("terraform.tfstate", "state.txt");
  symlinkSync(`${top}/root/main.tf`, "app/absolute");
  const { paths, listing } = await sent();
  expect(paths).toEqual([...Object.keys(links), "app/absolute", "app/Dockerfile", "main.tf"].sort());
  for (const [path, target] of Object.entries(links)) expect(listing).toContain(`${path} -> ${target}`);
  expect(listing).toContain("app/absolute -> ../main.tf");
});

test("what a link points to elsewhere in the repository goes along, with the links on its way", async () => {
  enterFolder({
    ...empty("prod/main.tf", "common/v2/providers.tf", "common/v2/other.tf", "prod/out/index.html"),
    "prod/.terraformignore": "out/",
  });
  execFileSync("git", ["init", "--quiet"]);
  execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-qm", "a"]);
  symlinkSync("v2", "common/current");
  symlinkSync("../common/current/providers.tf", "prod/providers.tf");
  symlinkSync("out", "prod/site");
  process.chdir("prod");
  const { form, paths } = await sent();
  expect(form.get("root")).toBe("prod");
  expect(paths).toEqual([
    ...["common/current", "common/v2/providers.tf", "prod/.terraformignore", "prod/main.tf"],
    ...["prod/out/index.html", "prod/providers.tf", "prod/site"],
  ]);
});

test("a folder past the server's limits is refused before it is read", async () => {
  enterFolder({ "main.tf": "", "a.bin": "x".repeat(2 ** 20), "b.bin": "x" });
  await expect(sent()).rejects.toThrow(/at most 1 MB.*\.terraformignore/);
  await expect(sent({ limits: { uploadMb: 2, uploadFiles: 2 } })).rejects.toThrow("at most 2 files");
  expect((await sent({ limits: { uploadMb: 2, uploadFiles: 3 } })).paths).toHaveLength(3);
});
