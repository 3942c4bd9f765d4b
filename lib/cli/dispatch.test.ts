import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { shellWords } from "./terraform/flags";
import { parseGitSource } from "@/lib/config/load/module-sources";
import { enterFolder, plandock, stateFile, writeFiles } from "./testing";

const labelled = {
  "main.tf": `variable "label" { default = "default" }
resource "terraform_data" "a" { input = var.label }
output "label" { value = var.label }
`,
};
const label = async () => (await plandock("output -raw label")).stdout;

test.each([
  ["plna", 'Did you mean "plan"?'],
  ["plan -taget=a.b", "flag provided but not defined: -taget"],
  ["plan -out", "flag needs an argument"],
  ["plan -refresh=maybe", "takes true or false"],
  ["plan folder", "Too many command line arguments"],
  ["plan -var label", "Invalid -var option"],
  ["plan -var-file=absent", "Failed to read variables file"],
  ["plan -parallelism=0", "Invalid parallelism value"],
  ["plan -destroy -refresh-only", "Incompatible plan mode options"],
  ["apply -input=false", "Use -auto-approve"],
  ["apply -json", "Plan file or auto-approve required"],
  ["apply main.tf", "not a plan of Plandock's"],
  ["import terraform_data.a", "Missing command line arguments"],
  ["state list", "No state file was found!"],
  ["workspace new ..", "Invalid workspace name"],
  ["-chdir=absent plan", "Invalid -chdir option"],
])("%s is refused with %j, and writes no state", async (line, message) => {
  enterFolder(labelled);
  const { code, stdout, stderr } = await plandock(line);
  expect([code, existsSync("terraform.tfstate")]).toEqual([1, false]);
  expect(stdout + stderr).toContain(message);
});

test("help names the commands and a command's flags", async () => {
  expect((await plandock("-help")).stdout).toMatch(/serve.*state mv/s);
  expect((await plandock("state rm -help")).stdout).toMatch(/state rm \[options\] ADDRESS\.\.\..*-dry-run/s);
});

test("an error shows its block and its source", async () => {
  enterFolder({ "main.tf": 'output "x" {\r\n  value = 1 + "a"\r\n}\r\n' });
  expect((await plandock("validate")).stderr).toContain(
    'Error: Invalid operand\n\n  on main.tf line 2, in output "x":\n   2:   value = 1 + "a"\n\n',
  );
  expect(JSON.parse((await plandock("validate -json")).stdout).diagnostics[0]).toMatchObject({
    range: { filename: "main.tf", start: { line: 2, column: 15, byte: 28 } },
    snippet: { context: 'output "x"', highlight_start_offset: 14, highlight_end_offset: 17 },
  });
});

test("variables come from the environment, then files, then TF_CLI_ARGS, then flags", async () => {
  enterFolder(labelled);
  const applied = async (flags = "") => (await plandock(`apply -auto-approve ${flags}`), label());
  vi.stubEnv("TF_VAR_label", "environment");
  expect(await applied()).toBe("environment");
  writeFiles({ "terraform.tfvars": 'label = "file"' });
  expect(await applied()).toBe("file");
  vi.stubEnv("TF_CLI_ARGS_apply", "-var 'label=two words'");
  expect(await applied()).toBe("two words");
  expect(await applied("-var label=flag")).toBe("flag");
});

test("a saved plan carries its configuration and variables, and applies once", async () => {
  enterFolder(labelled);
  expect((await plandock("plan -var label=saved -out=p -detailed-exitcode")).code).toBe(2);
  writeFiles({ "main.tf": "broken {" });
  expect((await plandock("apply -var label=other p")).stderr).toContain("Can't change variable");
  expect((await plandock("apply p")).code).toBe(0);
  expect(await label()).toBe("saved");
  expect((await plandock("apply p")).stderr).toContain("Saved plan is stale");
  const saved = readFileSync("p", "utf8");
  writeFiles({ newer: saved.replace("plan 1", "plan 2"), cut: saved.slice(0, -20) });
  expect((await plandock("show newer")).stderr).toContain("Another release");
  expect((await plandock("show cut")).code).toBe(1);
});

test("each write keeps a backup, and an apply that changes nothing writes nothing", async () => {
  enterFolder(labelled);
  for (const value of ["first", "second", "second"]) await plandock(`apply -auto-approve -var label=${value}`);
  expect(stateFile("terraform.tfstate.backup").outputs.label.value).toBe("first");
  expect(stateFile().serial).toBe(stateFile("terraform.tfstate.backup").serial + 1);
});

test("the local backend and workspaces choose the state file", async () => {
  enterFolder({ ...labelled, "backend.tf": 'terraform {\n backend "local" { path = "kept/state.json" }\n}' });
  for (const line of ["apply -auto-approve", "workspace new blue", "apply -auto-approve -var label=blue"])
    await plandock(line);
  expect(stateFile("kept/state.json").outputs.label.value).toBe("default");
  expect(stateFile("terraform.tfstate.d/blue/terraform.tfstate").outputs.label.value).toBe("blue");
  await plandock("workspace select default");
  expect(await label()).toBe("default");
  expect((await plandock("workspace delete blue")).stderr).toContain("Workspace is not empty");
});

test.each([
  [{ "backend.tf": 'terraform {\n backend "s3" {}\n}' }, ["init", "init -backend-config=bucket=b", "plan", "output"]],
  [{ "backend.tf": "terraform {\n cloud {}\n}" }, ["init", "destroy -auto-approve", "state pull"]],
  [{ ".terraform/terraform.tfstate": '{"backend": {"type": "s3"}}' }, ["plan"]],
  [{ ".terraform/terraform.tfstate": '{"backend": {"type": "s3"}}', "terraform.tfstate": "" }, ["plan"]],
])("state that is kept elsewhere is never taken for none: %j", async (files, lines) => {
  enterFolder({ ...labelled, ...files });
  for (const line of lines) expect((await plandock(line)).stderr).toMatch(/terraform\s+state\s+pull/);
});

test("a damaged state file stops a plan", async () => {
  enterFolder({ ...labelled, "terraform.tfstate": '{"version": 4, "resou' });
  expect(await plandock("plan")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("terraform.tfstate.backup"),
  });
});

test("a state file that PowerShell redirected is named as UTF-16", async () => {
  enterFolder({ ...labelled, "terraform.tfstate": Buffer.from('\uFEFF{"version": 4}', "utf16le") });
  expect((await plandock("plan")).stderr).toContain("UTF-16");
});

test("import adopts an object once, and only into a declared block", async () => {
  enterFolder(labelled);
  expect((await plandock("import terraform_data.a -an-id")).code).toBe(0);
  expect((await plandock("state list -id=-an-id")).stdout).toBe("terraform_data.a\n");
  expect((await plandock("import terraform_data.a other")).stderr).toContain("already managed");
  expect((await plandock("import terraform_data.absent id")).code).toBe(1);
});

test("state mv keeps dependencies and refuses a taken address; state push refuses an older state", async () => {
  enterFolder({
    "main.tf": 'resource "terraform_data" "a" {}\nresource "terraform_data" "b" { input = terraform_data.a.id }',
  });
  await plandock("apply -auto-approve");
  expect((await plandock("state mv terraform_data.a terraform_data.b")).stderr).toContain("Invalid target address");
  await plandock("state mv terraform_data.a module.m.terraform_data.c");
  expect(stateFile().resources.find(({ name }) => name === "b").instances[0].dependencies).toEqual([
    "module.m.terraform_data.c",
  ]);
  expect((await plandock("state push terraform.tfstate.backup")).stderr).toContain("not older");
  await plandock("state push -force terraform.tfstate.backup");
  expect((await plandock("state list")).stdout).toBe("terraform_data.a\nterraform_data.b\n");
});

test("fmt lists, checks, and goes on past a file that does not parse", async () => {
  enterFolder({ "a.tf": "a {", "b.tf": "b=1\n", "sub/c.tfvars": "c=1\n" });
  expect(await plandock("fmt -check -recursive sub")).toMatchObject({ code: 3, stdout: "sub/c.tfvars\n" });
  expect(await plandock("fmt")).toMatchObject({ code: 2, stdout: "b.tf\n" });
  expect([readFileSync("b.tf", "utf8"), readFileSync("sub/c.tfvars", "utf8")]).toEqual(["b = 1\n", "c=1\n"]);
});

test("init fetches a git module at its ref", async () => {
  const folder = enterFolder({ "repository/sub/main.tf": 'output "v" { value = "tagged" }' });
  const git = (line) =>
    execFileSync("git", [
      "-C",
      "repository",
      "-c",
      "user.name=t",
      "-c",
      "user.email=t@example.com",
      ...line.split(" "),
    ]);
  for (const line of ["init -q", "add .", "commit -qm one", "tag v1", "rm -rq sub", "commit -qm two"]) git(line);
  const calling = (ref) =>
    `module "m" { source = "git::file://${folder}/repository//sub?ref=${ref}" }\noutput "label" { value = module.m.v }`;
  writeFiles({ "main.tf": calling("v1") });
  expect((await plandock("plan")).stderr).toContain("Module not installed");
  for (const line of ["init", "apply -auto-approve"]) await plandock(line);
  expect(await label()).toBe("tagged");
  writeFiles({ "main.tf": calling("absent") });
  expect((await plandock("init")).stderr).toContain("Failed to download module");
  writeFiles({ "main.tf": calling("v1") });
  expect((await plandock("plan")).stderr).toContain("Module not installed");
});

test.each([
  [
    "github.com/acme/infra//modules/web?ref=v1",
    { url: "https://github.com/acme/infra", subfolder: "modules/web", ref: "v1" },
  ],
  ["git@example.com:acme/infra.git", { url: "git@example.com:acme/infra.git", subfolder: "" }],
  ["git::ssh://git@example.com/infra.git//web", { url: "ssh://git@example.com/infra.git", subfolder: "web" }],
  ["acme/web/docker", undefined],
])("the module source %s is %j", (source, expected) => expect(parseGitSource(source)).toEqual(expected));

test("TF_CLI_ARGS is split as a shell would", () => {
  expect(shellWords(String.raw`-a="b \"c\"" 'd e'f g\ h ''`)).toEqual(['-a=b "c"', "d ef", "g h", ""]);
});
