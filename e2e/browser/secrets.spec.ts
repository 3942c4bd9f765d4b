import { createHash } from "node:crypto";
import { docker } from "@/e2e/lab/engine";
import { adminWithWorkspace, approveAndApply, expect, test } from "./fixtures";
import { applyUnseen, row } from "./run-page";
import { storedBytes } from "./team";

const SECRETS = ["planted-first-5120", "planted-second-9473"];

/** Each secret, and what the configuration below makes of it. */
const FORMS = SECRETS.flatMap((secret) => [
  secret,
  secret.toUpperCase(),
  Buffer.from(secret).toString("base64"),
  createHash("sha1").update(secret).digest("hex"),
]);

const FILES = {
  "main.tf": `
variable "key" { sensitive = true }
variable "fails" { default = false }
locals { forms = { plain = var.key, loud = upper(var.key), coded = base64encode(var.key), hash = sha1(var.key) } }
module "vault" {
  source = "./vault"
  forms  = local.forms
}
resource "terraform_data" "copy" { input = "is \${module.vault.forms.loud}" }
resource "docker_container" "app" {
  name    = "app"
  image   = "alpine:3.22"
  command = ["sleep", "infinity"]
  env     = concat(["MODE=plain"], [for name, text in local.forms : "\${upper(name)}=\${text}"])
  dynamic "labels" {
    for_each = ["hash"]
    content {
      label = labels.value
      value = module.vault.forms[labels.value]
    }
  }
}
# Docker's refusal quotes the command, and the other's log prints the secret.
resource "docker_container" "refused" {
  count   = var.fails ? 1 : 0
  name    = "refused"
  image   = "alpine:3.22"
  command = [module.vault.forms.coded]
}
resource "docker_container" "talker" {
  count   = var.fails ? 1 : 0
  name    = "talker"
  image   = "alpine:3.22"
  command = ["sh", "-c", "echo \${var.key}; exit 3"]
}
output "all" {
  value     = module.vault.forms
  sensitive = true
}
output "bare" { value = nonsensitive(var.key) }`,
  "vault/main.tf": `
variable "forms" {}
resource "terraform_data" "held" { input = var.forms }
output "forms" { value = terraform_data.held.output }`,
};

test("a planted secret is in no page, reply, event, log or stored byte", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  const seen = [];
  page.on("response", (response) => {
    if (!response.url().includes("/_next/static/"))
      seen.push(
        response.text().then(
          (text) => [response.url(), text],
          () => [],
        ),
      );
  });
  const plan = (key, fails) => api.plan("app", { ...FILES, "terraform.tfvars": `key = "${key}"\nfails = ${fails}` });

  const first = await plan(SECRETS[0], false);
  await applyUnseen(page, server, api, first);
  expect(docker("exec", "app", "sh", "-c", "echo $LOUD")).toBe(FORMS[1]);

  const second = await plan(SECRETS[1], true);
  await page.goto(`${server.url}/runs/${second.id}`);
  await expect(page.getByRole("list", { name: "Changes" })).toContainText("var.key changed (sensitive value)");
  await approveAndApply(page, "Failed");
  const { diagnostics } = await api.json("GET", `/runs/${second.id}`);
  expect(diagnostics.map(({ detail }) => detail).join()).toMatch(/exec.*\(sensitive value\)/);

  for (const tab of await page.getByRole("tab").all()) {
    await tab.click();
    await expect(tab).toHaveAttribute("aria-selected", "true");
    seen.push([await tab.innerText(), await page.content()]);
  }
  const ofRuns = (paths) => [first, second].flatMap(({ id }) => paths.map((path) => `/runs/${id}${path}`));
  const ofWorkspace = (paths) => paths.map((path) => `/workspaces/app${path}`);
  for (const path of [
    "/",
    "/audit",
    ...ofRuns([""]),
    ...ofWorkspace(["", "/new", "/history", "/variables", "/resources"]),
  ]) {
    const response = await page.request.get(server.url + path);
    expect(response.status(), path).toBe(200);
    seen.push([path, await response.text()]);
  }
  for (const path of [
    "/audit",
    ...ofRuns(["", "/changes", "/events", "/plan?format=json", "/plan?format=text"]),
    ...ofWorkspace(["/runs", "/variables", "/outputs", "/states"]),
  ]) {
    const response = await api.send("GET", path);
    expect(response.status, path).toBe(200);
    seen.push([`API ${path}`, await response.text()]);
  }
  seen.push(["the server's log", server.log()], ["the database", storedBytes(server)]);

  await page.goto("about:blank");
  const leaks = (await Promise.all(seen)).flatMap(([place, text = ""]) =>
    FORMS.filter((form) => text.includes(form)).map((form) => `${form} in ${place}`),
  );
  expect(leaks).toEqual([]);
  // The one place where it belongs, which shows that the search could have found it.
  expect(JSON.stringify(await api.json("GET", "/workspaces/app/states/1"))).toContain(FORMS[2]);
});

test("a variables file with a missing quote is not shown, and can be written anew", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  const { id } = await api.plan("app", {
    "main.tf": 'variable "user" {}\nresource "terraform_data" "a" { input = var.user }',
    "terraform.tfvars": `user = "ana\nkey = "${SECRETS[0]}"\n`,
  });
  await page.goto(`${server.url}/runs/${id}`);
  await expect(page.getByText("terraform.tfvars:1").first()).toBeVisible();
  expect(await page.content()).not.toContain(SECRETS[0]);

  await page.getByRole("link", { name: "Fix it in the editor" }).click();
  const anew = page.getByRole("button", { name: "Write it anew" });
  await expect(anew).toBeVisible();
  expect(await page.content()).not.toContain(SECRETS[0]);
  await anew.click();
  await page.locator(".cm-content").fill('user = "bo"');
  await page.getByRole("button", { name: "Plan", exact: true }).click();
  await expect(row(page, "terraform_data.a")).toContainText("bo");
});

test("an admin purges a run, and learns which other run has the same file", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  const files = (input) => ({ "main.tf": `resource "terraform_data" "a" { input = "${input}" }`, ".env": "A=1" });
  const { id } = await api.plan("app", files(SECRETS[0]));
  await api.plan("app", files("fine"));
  await page.goto(`${server.url}/runs/${id}`);
  await expect(row(page, "terraform_data.a")).toContainText(SECRETS[0]);

  await page.getByRole("button", { name: "Purge" }).click();
  await page.getByRole("button", { name: "Purge files and values" }).click();
  await expect(page.getByText(".env in run 2")).toBeVisible();
  await expect(row(page, "terraform_data.a")).not.toContainText(SECRETS[0]);
  await expect(page.getByRole("button", { name: "Plan again" })).toBeHidden();
  await expect.poll(() => storedBytes(server).includes(SECRETS[0])).toBe(false);
});
