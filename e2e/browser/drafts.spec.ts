import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import AxeBuilder from "@axe-core/playwright";
import { adminWithWorkspace, button, expect, runStatus, signIn, test } from "./fixtures";
import { applyUnseen } from "./run-page";
import { PLANDOCK } from "./server.mjs";
import { alertIn, storedBytes, submitDialog } from "./team";

const VARIABLES = `variable "size" {
  type    = number
  default = 1
}
variable "stage" { default = "dev" }
variable "key" {
  sensitive = true
  default   = "none"
}
`;
const main = (input) => `resource "terraform_data" "a" {\n  input = ${input}\n}\n`;

const field = (page, name) => page.getByLabel(name, { exact: true });
const asFiles = (files) =>
  Object.entries<string>(files).map(([name, text]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) }));

async function expectAccessible(page) {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const axe = new AxeBuilder({ page }).setLegacyMode();
    const { violations } = await (colorScheme === "dark" ? axe.withRules("color-contrast") : axe).analyze();
    expect(violations.map(({ id, nodes }) => `${colorScheme}: ${id} in ${nodes[0].html}`)).toEqual([]);
  }
}

test("a draft starts from what is applied, says how it differs, and outlasts all but its plan", async ({
  page,
  server,
  context,
}) => {
  const api = await adminWithWorkspace(page, server);
  const files = { "main.tf": main("var.stage"), "variables.tf": VARIABLES };
  await applyUnseen(page, server, api, await api.plan("app", files));
  const discarded = await api.plan("app", { ...files, "main.tf": main('"discarded"') });
  await api.json("POST", `/runs/${discarded.id}/discard`, {});
  const editor = page.getByRole("textbox", { name: "main.tf" });
  const origin = page.getByRole("region", { name: "What this run starts from" });
  const differences = page.getByRole("list", { name: "Differences" }).getByRole("listitem");
  const restored = page.getByText("This is your draft,");

  await page.goto(`${server.url}/workspaces/app/new`);
  await expect(origin).toContainText(/Starts from the applied files and values of run 1.*Nothing differs/);
  await expect(editor).toContainText("var.stage");

  await field(page, "size").fill("many");
  await expect(field(page, "size")).toHaveAccessibleDescription(/is not a number/);
  await expect(field(page, "stage")).toHaveValue("dev");
  await field(page, "size").fill("3");
  await field(page, "key").fill("planted-in-a-field");
  await editor.fill(`# planted-in-source\n${main("var.size")}`);
  await expect(differences).toHaveText([/var.size “1” → “3”/, /var.key a secret/, /main.tf changed/]);
  await expect(page.getByText("Draft saved")).toBeVisible();

  await page.getByRole("link", { name: "Start from run 2" }).click();
  await expect(origin).toContainText(/Starts from the files and values of run 2.*Discarded/);
  await expect(editor).toContainText("discarded");
  await page.getByRole("link", { name: "Open your draft" }).click();
  await expect(restored).toBeVisible();
  await expect(editor).toContainText("var.size");

  await context.setOffline(true);
  await field(page, "Message").fill("Typed offline");
  await expect(page.getByText("The draft is not saved. The server did not answer.")).toBeVisible();
  const question = page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
  await page.getByRole("link", { name: "History" }).click();
  await question;
  await context.setOffline(false);
  await expect(page.getByText("Draft saved")).toBeVisible();

  await page.reload();
  await expect(field(page, "Message")).toHaveValue("Typed offline");
  await expect(field(page, "size")).toHaveValue("3");
  await expect(field(page, "key")).toHaveAttribute("placeholder", "As typed in your draft");
  await expect(differences).toHaveCount(3);
  await expect(editor).toContainText("var.size");
  expect(await page.content()).not.toContain("planted-in-a-field");
  const inBrowser = [
    await context.storageState({ indexedDB: true }),
    await page.evaluate(() => ({ ...sessionStorage })),
  ];
  expect(JSON.stringify(inBrowser) + storedBytes(server)).not.toContain("planted-in");
  await expectAccessible(page);

  await button(page, "Plan").click();
  await expect(runStatus(page)).toHaveText("Waiting for approval");
  await page.goto(`${server.url}/workspaces/app/new`);
  await expect(origin).toContainText("Nothing differs");
  await expect(restored).toBeHidden();

  await field(page, "Message").fill("To be dropped");
  await submitDialog(page, button(page, "Drop the draft"));
  await expect(field(page, "Message")).toHaveValue("");
});

test("the editor marks errors, completes and formats, and a broken variable file is mended in it", async ({
  page,
  server,
}) => {
  await signIn(page, server, server.addUser("admin"));
  const name = page.getByLabel("Name of your first workspace");
  await name.fill("shpo");
  await page.getByLabel("Files to upload").setInputFiles(asFiles({ "notes.txt": "" }));
  await expect(alertIn(page)).toContainText("The upload has no .tf file.");
  await name.fill("shop");
  await page
    .getByLabel("Files to upload")
    .setInputFiles(asFiles({ "main.tf": "", "variables.tf": VARIABLES, "terraform.tfvars": 'stage = "prod\n' }));
  await expect(page).toHaveURL(/workspaces\/shop\/new/);

  await button(page, "Show it, to mend it").click();
  const values = page.getByRole("textbox", { name: "terraform.tfvars" });
  await expect(values).toContainText('stage = "prod');
  await values.fill('stage = "prod"\n');
  await button(page, "Read the edits").click();
  await expect(field(page, "stage")).toHaveValue("prod");

  await button(page, "main.tf").click();
  const editor = page.getByRole("textbox", { name: "main.tf" });
  await editor.fill('resource "docker_image" "a" {\nnmae = 1\n}');
  await expect(page.getByText('2 problems. Line 1: Missing required argument. Set "name".')).toBeVisible();
  await expect(page.locator(".cm-lintRange-error").last()).toHaveText("nmae");

  async function complete(typed, option) {
    await page.keyboard.type(typed);
    await page.getByRole("listbox").getByRole("option", { name: option }).first().click();
  }
  await editor.fill("");
  await complete("reso", "resource");
  await complete("docker_cont", "docker_container");
  await page.keyboard.press("Tab");
  await page.keyboard.type("web");
  await page.keyboard.press("Tab");
  await complete("nam", /^name/);
  await complete("var.sta", "stage");
  await complete('\nimage="nginx"\nport', "ports");
  await complete("inter", "internal");
  await page.keyboard.type("80");
  await button(page, "Format").click();
  await expect(editor.locator(".cm-line")).toHaveText([
    /^resource "docker_container" "web" \{$/,
    /^ {2}name {2}= var.stage$/,
    /^ {2}image = "nginx"$/,
    /^ {2}ports \{$/,
    /^ {4}internal = 80$/,
    /^ {2}\}$/,
    /^\}$/,
  ]);
  await expect(page.locator(".cm-lintRange-error")).toHaveCount(0);

  await page.setViewportSize({ width: 390, height: 700 });
  await expect(button(page, "Plan")).not.toBeInViewport();
  await expectAccessible(page);
  await button(page, "Plan").click();
  await expect(runStatus(page)).toHaveText("Waiting for approval");
  await page.goto(`${server.url}/workspaces/shop/settings`);
  for (const row of ["Main", "Workspace"]) {
    const active = page.getByRole("navigation", { name: row, exact: true }).locator("[aria-current=page]");
    await expect(active).toBeInViewport({ ratio: 0.9 });
  }
});

test("failures are told in words, beside their field, and a one-time link stays open", async ({
  page,
  server,
  context,
}) => {
  const api = await adminWithWorkspace(page, server);
  await page.goto(`${server.url}/workspaces/app`);
  const locking = await submitDialog(page, button(page, "Lock"), { Reason: "x".repeat(501) });
  await expect(alertIn(locking.locator("[data-field]"))).toHaveText(
    "The field reason must have at most 500 characters.",
  );

  await page.goto(`${server.url}/settings`);
  const inviting = await submitDialog(page, page.getByRole("button", { name: /^Invite/ }), { Email: "bo@example.com" });
  await expect(button(inviting, "Done")).toBeVisible();
  await page.mouse.click(5, 5);
  await page.keyboard.press("Escape");
  await button(inviting, "Done").click();

  await page.goto(`${server.url}/workspaces/app/new`);
  await expect(button(page, "Choose files")).toBeEnabled();
  await context.clearCookies();
  await page.getByLabel("Files to upload").setInputFiles(asFiles({ "main.tf": "" }));
  await expect(alertIn(page)).toContainText("You are no longer signed in.");

  const cwd = test.info().outputPath("project");
  mkdirSync(cwd, { recursive: true });
  writeFileSync(`${cwd}/main.tf`, main("1 +"));
  const env = { ...process.env, PLANDOCK_URL: server.url, PLANDOCK_TOKEN: api.token };
  const { status, stderr } = spawnSync(process.execPath, [PLANDOCK, "push", "-workspace=app"], {
    cwd,
    env,
    encoding: "utf8",
  });
  expect(status).toBe(1);
  expect(stderr).toMatch(/Error: Invalid expression\s+on main.tf line 2/);
  expect(stderr).not.toMatch(/^\s+at /m);
});
