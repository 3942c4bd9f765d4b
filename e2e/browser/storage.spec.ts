import { join } from "node:path";
import Database from "better-sqlite3";
import { adminWithWorkspace, button, expect, test } from "./fixtures";
import { submitDialog } from "./team";

test("an admin sets retention, sees what it did to an old run, finds a workspace among many, and deletes it", async ({
  page,
  server,
}) => {
  const api = await adminWithWorkspace(page, server);
  const old = await api.plan("app", { "main.tf": 'output "a" { value = 1 }' });
  await api.json("POST", `/runs/${old.id}/discard`);
  await api.plan("app", { "main.tf": 'output "a" { value = 2 }' });
  const database = new Database(join(server.data, "plandock.db"));
  const then = new Date(Date.now() - 8 * 86_400_000).toISOString();
  database.exec(`UPDATE Run SET updatedAt = '${then}'; UPDATE Upload SET createdAt = '${then}'`).close();

  await page.goto(`${server.url}/settings/storage`);
  await expect(button(page, "Save retention")).toBeEnabled();
  await page.getByLabel("Days to keep").fill("0");
  await button(page, "Save retention").click();
  await expect(page.getByText("Keep them for a whole number of days")).toBeVisible();
  await page.getByLabel("Days to keep").fill("7");
  await button(page, "Save retention").click();
  await expect(page.getByText("Saved.")).toBeVisible();
  await button(page, "Clean up now").click();
  await expect(page.getByText("It pruned 1 run")).toBeVisible();

  await page.goto(`${server.url}/runs/${old.id}`);
  await expect(page.getByText("Retention deleted this run’s files and log")).toBeVisible();
  await expect(button(page, "Plan again")).toHaveCount(0);
  expect((await api.json("GET", `/runs/${old.id}`)).prunedAt).toEqual(expect.any(String));
  expect((await api.send("GET", `/runs/${old.id}/files`)).status).toBe(409);

  for (let index = 1; index <= 51; index++) await api.json("POST", "/workspaces", { name: `all-${index}` });
  await page.goto(`${server.url}/workspaces/app/settings`);
  await submitDialog(page, button(page, "Delete"), { "Type app to confirm": "app" });
  await expect(page.getByRole("heading", { name: "Workspaces", exact: true })).toBeVisible();
  expect((await api.send("GET", "/workspaces/app")).status).toBe(404);

  await page.goto(`${server.url}/audit`);
  await expect(page.getByText("deleted app (2 runs)")).toBeVisible();
  await page.getByLabel("Find a workspace").fill("51");
  await page.getByLabel("Workspace", { exact: true }).selectOption("all-51");
  await button(page, "Filter").click();
  await expect(page.getByRole("list", { name: "Audit log" }).getByRole("listitem")).toHaveCount(1);
});
