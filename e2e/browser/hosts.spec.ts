import { symlinkSync } from "node:fs";
import { adminWithWorkspace, approveAndApply, button, expect, test } from "./fixtures";
import { submitDialog } from "./team";

const ALIAS = "ssh://deploy@prod.example.com";
const ACCEPT = "I understand that these are left behind";

test("an admin tests a host, gives it an alias and a login, and must confirm repointing it", async ({
  page,
  server,
}) => {
  const api = await adminWithWorkspace(page, server);
  const files = {
    "main.tf": `provider "docker" { host = "${ALIAS}" }\nresource "docker_network" "a" { name = "aliased" }`,
  };
  expect((await api.plan("app", files)).diagnostics).toMatchObject([{ summary: "Docker host not allowed" }]);

  await page.goto(`${server.url}/settings/hosts`);
  await button(page, "Test the connection").click();
  await expect(page.getByText(/Docker \d+\.\d+.* answers/)).toBeVisible();
  await button(page, "Edit").click();
  await page.getByLabel("Aliases").fill(ALIAS);
  await button(page, "Save host").click();
  await button(page, "Add a login").click();
  await page.getByLabel("Registry", { exact: true }).fill("127.0.0.1:5000");
  await page.getByLabel("Username").fill("deploy");
  await page.getByLabel("Password or token").fill("planted-secret");
  await button(page, "Save login").click();
  await expect(page.getByText("deploy at 127.0.0.1:5000")).toBeVisible();
  expect(await (await page.reload()).text()).not.toContain("planted-secret");

  await page.goto(`${server.url}/runs/${(await api.plan("app", files)).id}`);
  await approveAndApply(page);
  const waiting = await api.plan("app", { "main.tf": `${files["main.tf"]}\noutput "a" { value = 1 }` });

  await page.goto(`${server.url}/settings/hosts`);
  await button(page, "Edit").click();
  await page.getByLabel("Address", { exact: true }).fill(`unix://${server.data}/gone.sock`);
  await expect(page.getByRole("dialog")).toContainText("app has docker_network.a there.");
  await page.getByLabel(ACCEPT).check();
  await button(page, "Save host").click();
  await expect(page.getByText("gone.sock")).toBeVisible();
  await expect(page.getByRole("dialog")).toBeHidden();
  await button(page, "Test the connection").click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("gone.sock");
  expect((await api.settled(waiting.id)).status).toBe("stale");
});

test("a run names the hosts that it touched, and a host says what losing it would strand", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  // A second address of the same engine.
  const address = `unix://${server.data}/edge.sock`;
  symlinkSync(process.env.DOCKER_HOST.replace("unix://", ""), address.replace("unix://", ""));
  const hosts = `${server.url}/settings/hosts`;
  await page.goto(hosts);
  await button(page, "Add a host").click();
  await page.getByRole("checkbox", { name: "app" }).check();
  await page.getByLabel("Name", { exact: true }).fill("edge");
  await page.getByLabel("Address", { exact: true }).fill(address);
  await button(page, "Save host").click();
  await expect(page.getByRole("heading", { name: "edge" })).toBeVisible();

  const block = `provider "docker" {\n alias = "edge"\n host = "${address}"\n}\n`;
  const far = 'resource "docker_volume" "far" {\n provider = docker.edge\n name = "far"\n}\n';
  const near = 'resource "docker_network" "near" { name = "near" }\n';
  const header = page.getByRole("main").locator("header").first();
  for (const [text, named] of [
    [block + far, "host edge ·"],
    [block + near, "host default ·"],
    [block + far + near, "hosts default, edge ·"],
  ]) {
    await page.goto(`${server.url}/runs/${(await api.plan("app", { "main.tf": text })).id}`);
    await expect(header).toContainText(named);
  }
  const run = page.url();
  const older = await page.context().newPage();
  await older.goto(hosts);
  await approveAndApply(page);
  // The dialog holds the form back once it has loaded this, and until then the server refuses in the same words.
  await expect(await submitDialog(older, button(older, "Remove").last())).toContainText(
    "app has docker_volume.far there.",
  );

  const dialog = page.getByRole("dialog");
  await page.goto(`${server.url}/workspaces/app/settings`);
  await button(page, "Change host").click();
  await dialog.getByLabel("Host", { exact: true }).selectOption("edge");
  await expect(dialog).toContainText("app has docker_network.near there.");

  await page.goto(hosts);
  await button(page, "Edit").last().click();
  await expect(dialog.getByLabel(ACCEPT)).toBeHidden();
  await dialog.getByRole("checkbox", { name: "app" }).uncheck();
  await expect(dialog).toContainText("app has docker_volume.far there.");
  await button(page, "Close").click();
  await button(page, "Remove").last().click();
  await expect(dialog).toContainText("app has docker_volume.far there.");
  await dialog.getByLabel(ACCEPT).check();
  await button(page, "Remove host").click();
  await expect(button(page, "Edit")).toHaveCount(1);
  await expect(await submitDialog(page, button(page, "Edit"), { Name: "main" })).toBeHidden();

  await page.goto(run);
  await expect(header).toContainText("hosts default (since renamed main), edge (since removed)");
});
