import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { containerNames } from "@/e2e/lab/engine";
import { callAction, sessionOf } from "./actions.mjs";
import { adminWithWorkspace, approveAndApply, button, expect, runStatus, signIn, test } from "./fixtures";
import { submitDialog } from "./team";

test("one person uploads and cannot approve, a second approves, Apply stays off, a third approves, and it applies", async ({
  page,
  browser,
  server,
}) => {
  await adminWithWorkspace(page, server);
  await page.goto(`${server.url}/workspaces/app/settings/approvals`);
  await page.getByLabel("Approvals needed").fill("2");
  await button(page, "Save rule").click();
  await expect(page.getByText("Saved.")).toBeVisible();

  const [author, second, third] = [await browser.newPage(), await browser.newPage(), await browser.newPage()];
  for (const [name, tab] of Object.entries({ author, second, third }))
    await signIn(tab, server, server.addUser("approver", `${name}@example.com`));

  await author.goto(`${server.url}/workspaces/app/new`);
  await author.getByRole("button", { name: "A first container" }).click();
  await button(author, "Plan").click();
  await expect(button(author, "Approve")).toBeDisabled();
  await expect(button(author, "Approve")).toHaveAccessibleDescription(/You are an author/);

  for (const tab of [second, third]) {
    await tab.getByRole("link", { name: "Approvals" }).click();
    await expect(tab.getByRole("heading", { name: "Approvals" })).toBeVisible();
    await tab.getByRole("link", { name: "app › Run 1" }).click();
  }
  await button(second, "Approve").click();
  for (const tab of [author, second, third]) {
    await expect(tab.getByText("Approvals 1 of 2")).toBeVisible();
    await expect(button(tab, "Apply")).toBeDisabled();
  }

  await author.getByRole("tab", { name: "Comments" }).click();
  await author.getByLabel("Your comment").fill("Ready when you are");
  await button(author, "Comment").click();
  await second.getByRole("tab", { name: "Comments 1" }).click();
  await expect(second.getByRole("article")).toContainText(/author@example.com.*Ready when you are/);

  await button(third, "Request changes").click();
  await third.getByLabel("What should change?").fill("<b>Not</b> on a Friday");
  await button(third, "Send request").click();
  await expect(author.getByText("third@example.com requested changes: <b>Not</b> on a Friday")).toBeVisible();

  await page.getByRole("button", { name: "Lock" }).click();
  await page.getByLabel("Reason").fill("Freeze");
  await button(page, "Lock workspace").click();
  await button(third, "Approve").click();
  await expect(runStatus(second)).toHaveText("Ready to apply");
  await expect(button(second, "Apply")).toHaveAccessibleDescription(/locked by admin@example.com: Freeze/);
  expect(containerNames()).toEqual([]);

  await button(page, "Unlock").click();
  await button(second, "Apply").click();
  await expect(runStatus(author)).toHaveText("Applied");
  expect(containerNames()).toEqual(["first-web"]);
  for (const tab of [author, second, third]) await tab.close();
});

test("a request for changes holds for a second push of the files, and its author lifts it", async ({
  page,
  server,
}) => {
  const api = await adminWithWorkspace(page, server);
  server.addUser("approver");
  const files = { "main.tf": 'resource "terraform_data" "a" {}' };
  const [run, twin] = [await api.plan("app", files), await api.plan("app", files)];
  async function expectListedAs(label) {
    const list = await page.context().newPage();
    for (const [path, name] of [
      ["/", /^Run 3/],
      ["/workspaces/app", /^Run 2/],
      ["/workspaces/app/history", /^Run 2/],
    ] as const) {
      await list.goto(server.url + path);
      await expect(list.getByRole("link", { name }).locator("..")).toContainText(label);
    }
    await list.close();
  }
  await page.goto(`${server.url}/runs/${run.id}`);
  await submitDialog(page, button(page, "Request changes"), { "What should change?": "My mistake" });
  await expect(runStatus(page)).toHaveText("Changes requested");
  await button(page, "Plan again").click();
  await expect(page.getByText("The request was made on run 1.")).toBeVisible();

  await page.goto(`${server.url}/runs/${twin.id}`);
  await expect(runStatus(page)).toHaveText("Changes requested");
  await expect(button(page, "Approve")).toBeDisabled();
  await expectListedAs("Changes requested");
  await button(page, "Lift my request").click();
  await expect(runStatus(page)).toHaveText("Waiting for approval");
  await expectListedAs("Waiting for approval");
});

test("over HTTP, twenty applies start one, and a withdrawal against an apply ends one way or the other", async ({
  server,
}) => {
  const email = server.addUser("admin");
  const [api, session] = [server.apiAs(email), await sessionOf(server.url, email)];
  await api.json("POST", "/workspaces", { name: "app" });
  async function approvedRun(input) {
    const { id: runId, digest } = await api.plan("app", {
      "main.tf": `resource "terraform_data" "a" { input = ${input} }`,
    });
    expect(await callAction(server.url, "approveRunAction", { runId, digest }, session)).toHaveProperty("data");
    return runId;
  }

  const id = await approvedRun(0);
  const replies = await Promise.all(Array.from({ length: 20 }, () => api.send("POST", `/runs/${id}/apply`)));
  expect(replies.map(({ status }) => status).sort()).toEqual([202, ...Array(19).fill(409)]);
  await api.settled(id);
  expect(await api.json("GET", "/workspaces/app/states")).toHaveLength(1);

  for (const delay of [0, 5, 15, 40]) {
    const runId = await approvedRun(delay + 1);
    const [withdrawal, apply] = await Promise.all([
      callAction(server.url, "withdrawApprovalAction", { runId }, session),
      sleep(delay).then(() => api.send("POST", `/runs/${runId}/apply`)),
    ]);
    const outcome = [withdrawal.code ?? "withdrawn", apply.status, (await api.settled(runId)).status].join();
    expect(["withdrawn,409,planned", "conflict,202,applied"]).toContain(outcome);
  }
});

test("workspace variables are imported, write-only if sensitive, and make waiting plans stale", async ({
  page,
  server,
}) => {
  const api = await adminWithWorkspace(page, server);
  const files = {
    "main.tf":
      'variable "tags" { default = [] }\nvariable "key" { default = "" }\nresource "terraform_data" "a" { input = [var.tags, var.key] }',
  };
  const early = await api.plan("app", files);
  await page.goto(`${server.url}/workspaces/app/variables`);
  await button(page, "Import .tfvars").click();
  await page
    .getByLabel("File", { exact: true })
    .setInputFiles({ name: "prod.tfvars", mimeType: "text/plain", buffer: Buffer.from('\uFEFFtags = ["a"\r\n') });
  await button(page, "Import").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("error on line 1");
  await page.getByLabel("Or paste it").fill('tags = ["a", "b"]');
  await button(page, "Import").click();

  await button(page, "Add a variable").click();
  await page.getByLabel("Name").fill("key");
  await page.getByLabel("Value").fill("planted-secret");
  await page.getByLabel("Sensitive").check();
  await button(page, "Save").click();
  await expect(page.getByRole("main").getByRole("listitem")).toContainText(["(sensitive value)", '["a", "b"]']);
  expect(await (await page.reload()).text()).not.toContain("planted-secret");
  expect((await api.settled(early.id)).status).toBe("stale");

  await page.goto(`${server.url}/runs/${(await api.plan("app", files)).id}`);
  await expect(page.getByRole("listitem", { name: "terraform_data.a" })).toContainText(
    '[["a", "b"], (sensitive value)]',
  );
});

test("browser edits are labelled, download as a patch, and the next push warns that it undoes them", async ({
  page,
  server,
}) => {
  const api = await adminWithWorkspace(page, server);
  const text = (input) => `resource "terraform_data" "a" {\n  input = "${input}"\n}\n`;
  const files = { "main.tf": text("pushed"), "terraform.tfvars": "# planted-secret" };
  await page.goto(`${server.url}/runs/${(await api.plan("app", files)).id}`);
  await page.getByRole("link", { name: "Edit" }).click();
  await page.getByRole("textbox", { name: "main.tf" }).fill(text("edited"));
  await button(page, "Plan").click();
  await expect(page.getByText("Edited in the browser")).toBeVisible();
  await approveAndApply(page);

  await page.getByRole("tab", { name: "Files" }).click();
  async function download(name) {
    const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name }).click()]);
    return file.path();
  }
  const folder = test.info().outputPath("checkout");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "main.tf"), files["main.tf"]);
  execFileSync("git", ["init", "--quiet"], { cwd: folder });
  execFileSync("git", ["apply", await download("Edits as a patch")], { cwd: folder });
  expect(readFileSync(join(folder, "main.tf"), "utf8")).toBe(text("edited"));
  expect(execFileSync("tar", ["-xzOf", await download("Download Files")], { encoding: "utf8" })).toBe(text("edited"));

  await page.goto(`${server.url}/runs/${(await api.plan("app", files)).id}`);
  await expect(page.getByText("These files undo the edits made in the browser for run 2.")).toBeVisible();
});

test("renaming and archiving destroy nothing", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  const files = { "main.tf": 'resource "terraform_data" "a" {}' };
  await page.goto(`${server.url}/runs/${(await api.plan("app", files)).id}`);
  await approveAndApply(page);

  await page.goto(`${server.url}/workspaces/app/settings`);
  await button(page, "Archive").click();
  await button(page, "Archive workspace").click();
  await expect(button(page, "Bring back")).toBeVisible();
  await button(page, "Rename").click();
  await page.getByLabel("New name").fill("old-app");
  await button(page, "Rename workspace").click();
  await expect(page.getByRole("list", { name: "Archived" })).toContainText(/old-app.*1 resource/);
  expect((await api.send("POST", "/workspaces/old-app/runs", api.formOf(files))).status).toBe(409);
});
