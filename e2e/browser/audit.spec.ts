import { readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { parse } from "csv-parse/sync";
import { sessionOf } from "./actions.mjs";
import { adminWithWorkspace, button, expect, test } from "./fixtures";
import { alertIn, submitDialog } from "./team";

const FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1"];

// The entries that the admin commands write are counted.
test.use({ serverEnv: {} });

test("the audit log filters, pages and exports", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  const { id } = await api.plan("app", { "main.tf": "" }, { message: 'a "first", <b>run</b>' });
  const database = new Database(join(server.data, "plandock.db"));
  const insert = database.prepare(
    "INSERT INTO AuditEntry (at, actor, action, detail) VALUES (?, 'old@example.com', ?, ?)",
  );
  database.transaction(() => {
    for (let count = 0; count < 2500; count++) insert.run("2020-01-01T23:59:59.000+00:00", "sign-in", `entry ${count}`);
    for (const formula of FORMULAS) insert.run("2020-01-02T00:00:00.000+00:00", "run.discard", formula);
  })();
  database.close();

  const entries = page.getByRole("list", { name: "Audit log" }).getByRole("listitem");
  async function download(name) {
    const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name }).click()]);
    return readFileSync(await file.path(), "utf8");
  }
  await page.getByRole("link", { name: "Audit" }).click();
  await expect(entries.first()).toBeVisible();
  await page.getByLabel("Workspace").selectOption("app");
  await page.getByLabel("Action").selectOption("run.create");
  await button(page, "Filter").click();
  await expect(entries).toHaveText([
    /admin@example.com, with the token.* started run 1 in app: “a "first", <b>run<\/b>”/,
  ]);
  await expect(entries.getByRole("link")).toHaveAttribute("href", `/runs/${id}`);

  await page.getByRole("link", { name: "Clear" }).click();
  await expect(entries).toHaveCount(50);
  await page.getByLabel("Person").fill("OLD");
  await page.getByLabel("To", { exact: true }).fill("2020-01-01");
  await button(page, "Filter").click();
  await expect(entries.first()).toContainText("entry 2499");
  await page.getByRole("link", { name: "Older" }).click();
  await expect(entries.first()).toContainText("entry 2449");
  const details = Array.from({ length: 2500 }, (_, count) => `entry ${count}`);
  expect(JSON.parse(await download("Export JSON")).map(({ detail }) => detail)).toEqual(details);

  await page.goto(`${server.url}/audit?from=2020-01-02&to=2020-01-02`);
  const cells = parse(await download("Export CSV"), { columns: true });
  expect(cells.map(({ detail }) => detail)).toEqual(FORMULAS.map((formula) => `'${formula}`));
  expect(cells[0]).toMatchObject({ at: "2020-01-02T00:00:00.000Z", actor: "old@example.com", workspace: "" });

  await page.goto(`${server.url}/audit?from=yesterday`);
  await expect(alertIn(page)).toContainText("Write a date as");
  await expect(entries.first()).toContainText("audit.export");
  expect(await api.json("GET", "/audit?person=nobody")).toEqual([]);
});

test("a whole email finds one person, and a workspace's name its rows from before a rename", async ({
  page,
  server,
}) => {
  const api = await adminWithWorkspace(page, server);
  await sessionOf(server.url, server.addUser("viewer", "sysadmin@example.com"));
  const actors = async (person) =>
    new Set((await api.json("GET", `/audit?person=${person}`)).map(({ actor }) => actor));
  expect(await actors("Admin@example.com")).toEqual(new Set(["admin@example.com"]));
  expect(await actors("admin@")).toEqual(new Set(["admin@example.com", "sysadmin@example.com"]));

  await page.goto(`${server.url}/workspaces/app/settings`);
  await submitDialog(page, button(page, "Rename"), { "New name": "shop" });
  await expect(page.getByRole("heading", { name: "Workspaces", exact: true })).toBeVisible();
  await api.json("POST", "/workspaces", { name: "app" });
  const actions = async (name) => (await api.json("GET", `/audit?workspace=${name}`)).map(({ action }) => action);
  expect(await actions("shop")).toEqual(["workspace.create", "workspace.rename"]);
  expect(await actions("app")).toEqual(["workspace.create"]);
});
