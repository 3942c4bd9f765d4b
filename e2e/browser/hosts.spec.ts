import { adminWithWorkspace, approveAndApply, button, expect, test } from "./fixtures";

const ALIAS = "ssh://deploy@prod.example.com";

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
  await button(page, "Save host").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("This host is used by app.");
  await page.getByLabel("Repoint it for app").check();
  await button(page, "Save host").click();
  await expect(page.getByText("gone.sock")).toBeVisible();
  await expect(page.getByRole("dialog")).toBeHidden();
  await button(page, "Test the connection").click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("gone.sock");
  expect((await api.settled(waiting.id)).status).toBe("stale");
});
