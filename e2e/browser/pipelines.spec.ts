import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { dirname, join, resolve } from "node:path";
import { adminWithWorkspace, approveAndApply, button, expect, test } from "./fixtures";

const MAIN = `variable "stage" {}
variable "size" { type = number }
variable "password" { default = "" }
module "names" { source = "../../modules/names" }
resource "terraform_data" "web" { input = var.stage }
resource "terraform_data" "db" {}
output "stage" { value = var.stage }
output "size" { value = var.size }
output "password" {
  value     = var.password
  sensitive = true
}`;

function writeRepository(files) {
  const top = test.info().outputPath("repository");
  for (const [path, text] of Object.entries<string>(files)) {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    writeFileSync(join(top, path), text);
  }
  const git = (...words) =>
    execFileSync("git", ["-C", top, "-c", "user.name=Test", "-c", "user.email=test@example.com", ...words], {
      encoding: "utf8",
    });
  git("init", "--quiet");
  git("add", ".");
  git("commit", "--quiet", "-m", "Add the shop");
  return { root: join(top, "envs/prod"), commit: git("rev-parse", "HEAD").trim() };
}

test("a pipeline sets variables, pushes, waits for the apply and reads the outputs", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  const planner = server.apiAs(server.addUser("planner"));
  const { root, commit } = writeRepository({
    "envs/prod/main.tf": MAIN,
    "envs/prod/terraform.tfstate": "{}",
    "envs/prod/notes.txt": "",
    "envs/prod/.terraformignore": "notes.txt",
    "envs/dev/main.tf": "",
    "modules/names/main.tf": "",
    "prod.tfvars": 'stage = "from the file"\nsize = 1',
  });
  function push(words, env = {}) {
    const child = spawn(process.execPath, [resolve("bin/plandock.js"), "push", "--workspace", "app", ...words], {
      cwd: root,
      env: { ...process.env, PLANDOCK_URL: server.url, PLANDOCK_TOKEN: planner.token, ...env },
    });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
    return {
      ended: once(child, "close").then(([code]) => ({ code, output })),
      async runId() {
        await expect.poll(() => output).toContain("waits for approval");
        return output.match(/\/runs\/(\S+)/)[1];
      },
    };
  }
  const expectEnd = async ({ ended }, code, text) =>
    expect(await ended).toEqual({ code, output: expect.stringContaining(text) });
  const variable = async (method, name, body?) =>
    (await api.send(method, `/workspaces/app/variables/${name}`, body)).status;

  expect(await variable("PUT", "password", { value: "hunter2", sensitve: true })).toBe(400);
  expect(await variable("PUT", "password", { value: "hunter2", sensitive: true })).toBe(204);
  expect(await planner.json("GET", "/workspaces/app/variables")).toEqual([
    { name: "password", type: "string", value: null, sensitive: true },
  ]);

  await expectEnd(push([], { PLANDOCK_TOKEN: "pdk_wrong" }), 1, "valid API token");
  await expectEnd(push(["--workspace=none"]), 1, "There is no such workspace.");
  await expectEnd(push([], { TF_VAR_stage: "x" }), 1, "No value for required variable");

  const variables = ["-var", "stage=overridden", "-var-file=../../prod.tfvars", "--var", "size=12345678901234567890"];
  const markdown = test.info().outputPath("plan.md");
  const applying = push([...variables, "--wait", "--markdown", markdown]);
  const id = await applying.runId();
  expect(await api.json("GET", `/runs/${id}`)).toMatchObject({ commit, message: "Add the shop" });
  const archive = Buffer.from(await (await api.send("GET", `/runs/${id}/files`)).arrayBuffer());
  expect(execFileSync("tar", ["-tz"], { input: archive, encoding: "utf8" }).trim().split("\n").sort()).toEqual([
    "envs/prod/.terraformignore",
    "envs/prod/main.tf",
    "modules/names/main.tf",
  ]);
  await page.goto(`${server.url}/runs/${id}`);
  await approveAndApply(page);
  await expectEnd(applying, 0, "terraform_data.web: create done");
  expect(readFileSync(markdown, "utf8")).toMatch(
    /^### \[Run 2 in app was applied\].*- Creates `terraform_data.*2 to add.*\+ create {2}terraform_data.db/s,
  );
  const outputs = await (await planner.send("GET", "/workspaces/app/outputs")).text();
  expect(outputs).toContain("12345678901234567890");
  expect(JSON.parse(outputs)).toMatchObject({
    stage: { sensitive: false, value: "from the file" },
    password: { sensitive: true, value: null },
  });
  await expectEnd(push([...variables, "--wait"]), 0, "has no changes");

  writeFileSync(join(root, "extra.tf"), "");
  const discarded = push([
    ...variables,
    "-destroy",
    "-target=terraform_data.db",
    "-refresh=false",
    "--message",
    "Tidy",
    "-wait",
  ]);
  const doomed = await discarded.runId();
  expect(await api.json("GET", `/runs/${doomed}/changes`)).toEqual([
    { address: "terraform_data.db", kind: "destroy", causes: [] },
  ]);
  expect((await api.json("GET", `/runs/${doomed}`)).message).toBe("Tidy (with uncommitted changes)");
  expect((await api.send("POST", `/runs/${doomed}/cancel`)).status).toBe(409);
  await planner.json("POST", `/runs/${doomed}/discard`);
  await expectEnd(discarded, 2, "was discarded");

  const replace = [...variables, "-replace", "terraform_data.web"];
  await expectEnd(push(replace), 0, "Plan: 1 to add, 0 to change, 1 to destroy.");
  await expectEnd(push([...replace, "--plan-only", "--wait", "--markdown", markdown]), 0, "plan-only");
  expect(readFileSync(markdown, "utf8")).toMatch(/is plan-only.*1 to add, 0 to change, 1 to destroy/s);
  const [preview, waiting] = await api.json("GET", "/workspaces/app/runs");
  expect([preview, waiting]).toMatchObject([{ status: "previewed", planOnly: true }, { status: "planned" }]);
  expect((await api.send("POST", `/runs/${preview.id}/apply`)).status).toBe(409);
  const outdated = push([...replace, "--wait"]);
  await outdated.runId();
  expect([await variable("DELETE", "password"), await variable("DELETE", "password")]).toEqual([204, 404]);
  await expectEnd(outdated, 3, "deleted the variable password");

  const slow =
    'resource "time_sleep" "a" { create_duration = "10m" }\nresource "terraform_data" "b" { input = time_sleep.a.id }';
  const canceled = await planner.plan("app", { "main.tf": slow });
  await page.goto(`${server.url}/runs/${canceled.id}`);
  await button(page, "Approve").click();
  await expect(button(page, "Apply")).toBeEnabled();
  await api.json("POST", `/runs/${canceled.id}/apply`);
  await expect(page.getByRole("listitem", { name: "time_sleep.a" })).toContainText("running");
  expect((await api.send("POST", `/runs/${canceled.id}/cancel`)).status).toBe(202);
  expect((await api.settled(canceled.id)).status).toBe("canceled");

  expect((await api.json("GET", "/openapi.json")).servers).toEqual([{ url: `${server.url}/api/v1` }]);
});

test("a client that offers HTTP/2 is answered in HTTP/1.1", async ({ server }) => {
  await fetch(`${server.url}/api/health`);
  const headers = { Connection: "Upgrade, HTTP2-Settings", Upgrade: "h2c", "HTTP2-Settings": "" };
  const [response] = await once(get(`${server.url}/api/health`, { headers }), "response");
  expect(response.resume().statusCode).toBe(200);
});
