import { join } from "node:path";
import Database from "better-sqlite3";
import { adminWithWorkspace, button, expect, runStatus, test } from "./fixtures";
import { alertIn, expectRefusal, row, submitDialog } from "./team";

const FILES = { "main.tf": 'resource "terraform_data" "a" {}' };
const OUTDATED = "since you opened this, so nothing was saved";

/** Opens `url` in this tab and in a second one, which it returns. */
async function twoTabs(page, url) {
  const tabs = [page, await page.context().newPage()];
  for (const tab of tabs) {
    await tab.goto(url);
    await expect(button(tab, "Sign out")).toBeEnabled();
  }
  return tabs[1];
}

async function save(page, label) {
  await Promise.all([
    page.waitForResponse((reply) => reply.request().method() === "POST"),
    button(page, label).click(),
  ]);
  await expect(button(page, label)).toBeEnabled();
}

const section = (page, name) =>
  page.getByRole("navigation", { name: "Workspace settings" }).getByRole("link", { name });

async function disable(page, server, email) {
  await page.goto(`${server.url}/settings`);
  await submitDialog(page, button(row(page, "People", email), "Disable"));
  await expect(row(page, "People", email)).toContainText("Disabled");
}

test("a disabled person stays on the list of approvers, and the rule warns that no one can meet it", async ({
  page,
  server,
}) => {
  const api = await adminWithWorkspace(page, server);
  const email = server.addUser("approver");
  const settings = `${server.url}/workspaces/app/settings/approvals`;
  await page.goto(settings);
  await expect(button(page, "Save rule")).toBeEnabled();
  await page.getByRole("checkbox", { name: email }).check();
  await save(page, "Save rule");
  await disable(page, server, email);

  await page.goto(settings);
  await page.getByLabel("Approvals expire after").fill("8");
  await save(page, "Save rule");
  await page.goto(`${server.url}/runs/${(await api.plan("app", FILES)).id}`);
  await expect(button(page, "Approve")).toHaveAccessibleDescription(/not on this workspace's list/);
  await expect(page.getByText("This plan needs 1 approval, and no one can approve.")).toBeVisible();

  await page.goto(settings);
  await expect(button(page, "Save rule")).toBeEnabled();
  await expect(page.getByText("can need 1 approval, and no one can approve")).toBeVisible();
  await page.getByRole("checkbox", { name: email }).uncheck();
  await expect(page.getByText("Under this rule")).toBeHidden();
  await page.getByLabel("If it destroys or replaces").fill("2");
  await expect(page.getByText("can need 2 approvals, and only 1 person can approve")).toBeVisible();
});

test("saving access keeps a disabled member", async ({ page, server }) => {
  await adminWithWorkspace(page, server);
  const [away, newcomer] = [server.addUser("approver"), server.addUser("viewer")];
  const settings = `${server.url}/workspaces/app/settings/access`;
  await page.goto(settings);
  await expect(button(page, "Save access")).toBeEnabled();
  await page.getByLabel("Limit it to named members").check();
  await page.getByLabel(`Role of ${away}`).selectOption("planner");
  await save(page, "Save access");
  await disable(page, server, away);

  await page.goto(settings);
  await expect(button(page, "Save access")).toBeEnabled();
  await page.getByLabel(`Role of ${newcomer}`).selectOption("viewer");
  await save(page, "Save access");
  await page.goto(`${server.url}/settings`);
  await button(page, "Enable").click();
  await expect(row(page, "People", away)).not.toContainText("Disabled");
  await page.goto(settings);
  await expect(page.getByLabel(`Role of ${away}`)).toHaveValue("planner");
});

test("an older tab does not give a removed member access again, even once its page has been refreshed", async ({
  page,
  server,
}) => {
  await adminWithWorkspace(page, server);
  const role = (tab) => tab.getByLabel("Role of viewer@example.com");
  server.addUser("viewer");
  await page.goto(`${server.url}/workspaces/app/settings/access`);
  await expect(button(page, "Save access")).toBeEnabled();
  await page.getByLabel("Limit it to named members").check();
  for (const choice of ["viewer", "planner"]) {
    await role(page).selectOption(choice);
    await save(page, "Save access");
  }
  const older = await twoTabs(page, page.url());
  await expect(role(older)).toHaveValue("planner");
  await role(page).selectOption("no access");
  await save(page, "Save access");

  // Locking loads the page's data again, and is no change of access.
  await expect(await submitDialog(older, button(older, "Lock"), { Reason: "Release" })).toBeHidden();
  await expect(button(older, "Unlock")).toBeVisible();
  await expect(alertIn(older)).toHaveCount(0);
  await save(older, "Save access");
  await expect(alertIn(older)).toContainText(OUTDATED);
  await Promise.all([older.waitForEvent("load"), button(older, "Reload").click()]);
  await expect(role(older)).toHaveValue("");
  await expect(button(older, "Unlock")).toBeVisible();
});

test("a section asks before unsaved changes are left, and a save in another does not outdate it", async ({
  page,
  server,
}) => {
  await adminWithWorkspace(page, server);
  const other = await twoTabs(page, `${server.url}/workspaces/app/settings/approvals`);
  await section(other, "On call").click();
  await other.getByLabel("Allow an emergency rollback").check();
  await save(other, "Save on-call settings");

  await page.getByLabel("Approvals expire after").fill("8");
  const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
  await section(page, "On call").click();
  await asked;
  await save(page, "Save rule");
  await expect(page.getByText("Saved.")).toBeVisible();
  await section(page, "On call").click();
  await expect(page.getByLabel("Allow an emergency rollback")).toBeChecked();
  await section(page, "Approval rule").click();
  await expect(page.getByLabel("Approvals expire after")).toHaveValue("8");
});

test("a lock is not replaced, or lifted, from an older tab", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  // The overview would follow the lock by itself.
  const older = await twoTabs(page, `${server.url}/workspaces/app/variables`);
  await submitDialog(page, button(page, "Lock"), { Reason: "Release" });
  await expect(button(page, "Unlock")).toBeVisible();
  await expectRefusal(await submitDialog(older, button(older, "Lock"), { Reason: "Mine" }), OUTDATED);

  await older.reload();
  await button(page, "Unlock").click();
  await submitDialog(page, button(page, "Lock"), { Reason: "Incident" });
  await expect(button(page, "Unlock")).toBeVisible();
  await button(older, "Unlock").click();
  await expect(older.getByText("Incident")).toBeVisible();
  expect((await api.json("GET", "/workspaces/app")).lock.reason).toBe("Incident");
});

const ADD_VARIABLE = ["/workspaces/app/variables", "Add a variable", { Name: "key", Value: "first" }];
const ADD_ENVIRONMENT = [
  "/workspaces/app/settings/plugins",
  "Add an environment variable",
  { Name: "KEY", Value: "first" },
];
const ADD_LOGIN = [
  "/settings/hosts",
  "Add a login",
  { Registry: "r.invalid", Username: "me", "Password or token": "first" },
];
const ADD_TARGET = ["/settings/notifications", "Add target", { Name: "chat", URL: "http://127.0.0.1:9/" }];

async function add(page, server, [path, opener, fields]) {
  await page.goto(server.url + path);
  return submitDialog(page, button(page, opener), fields);
}

test("adding a variable, an environment variable or a login does not replace one", async ({ page, server }) => {
  await adminWithWorkspace(page, server);
  for (const form of [ADD_VARIABLE, ADD_ENVIRONMENT, ADD_LOGIN]) {
    await expect(await add(page, server, form)).toBeHidden();
    await expectRefusal(await add(page, server, form), "exists already");
  }
});

test("every dialog saves nothing once another tab has changed what it shows", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  server.addUser("viewer");
  await page.goto(`${server.url}/runs/${(await api.plan("app", FILES)).id}`);
  await button(page, "Approve").click();
  await button(page, "Apply").click();
  await expect(runStatus(page)).toHaveText("Applied");
  for (const form of [ADD_VARIABLE, ADD_ENVIRONMENT, ADD_LOGIN, ADD_TARGET])
    await expect(await add(page, server, form)).toBeHidden();

  for (const [path, opener, fields, refusal = OUTDATED] of [
    ["/workspaces/app/variables", "Edit", { Value: "second" }],
    ["/workspaces/app/variables", "Import .tfvars", { "Or paste it": "more = 1" }],
    ["/workspaces/app/settings/plugins", "Replace", { Value: "second" }],
    ["/workspaces/app/settings/plugins", "Delete", {}],
    ["/workspaces/app/drift", "Schedule…", { "How often": "Every day" }],
    ["/settings/hosts", "Edit", { Name: "renamed" }],
    ["/settings/hosts", "Replace", { "Password or token": "second" }],
    ["/settings/hosts", "Edit list", { "One to a line": "r.invalid" }],
    ["/settings/notifications", "Remove", {}, "has been removed"],
    ["/settings", "Change role", { Role: "planner" }],
    ["/workspaces/app/settings", "Archive", {}],
  ]) {
    const older = await twoTabs(page, server.url + path);
    await expect(await submitDialog(page, button(page, opener).last(), fields)).toBeHidden();
    await expectRefusal(await submitDialog(older, button(older, opener).last(), fields), refusal);
    await older.close();
  }
});

test("an older tab does not take a plugin from a workspace", async ({ page, server }) => {
  await adminWithWorkspace(page, server);
  new Database(join(server.data, "plandock.db"))
    .exec(`INSERT INTO Plugin (id, source, version, hashes) VALUES ('p', 'example.invalid/a/b', '1.0.0', '["h1:"]')`)
    .close();
  const older = await twoTabs(page, `${server.url}/settings/plugins`);
  await button(page, "Workspaces").click();
  await page.getByRole("checkbox", { name: "app" }).check();
  await button(page, "Save workspaces").click();
  await expect(page.getByText("For app")).toBeVisible();
  await expectRefusal(await submitDialog(older, button(older, "Workspaces")), OUTDATED);
});

test("an approved plan outlasts forms that are saved unchanged, and Archive asks first", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  const { id } = await api.plan("app", FILES);
  await page.goto(`${server.url}/settings/hosts`);
  await expect(await submitDialog(page, button(page, "Edit"))).toBeHidden();
  for (const [path, label] of [
    ["/approvals", "Save rule"],
    ["/access", "Save access"],
    ["", "Save values"],
  ]) {
    await page.goto(`${server.url}/workspaces/app/settings${path}`);
    await save(page, label);
  }
  await expect(await submitDialog(page, button(page, "Change host"))).toBeHidden();
  expect((await api.settled(id)).status).toBe("planned");

  await button(page, "Archive").click();
  await expect(page.getByRole("dialog")).toContainText("lose their approvals");
  await button(page, "Close").click();
  expect((await api.settled(id)).status).toBe("planned");
});

test("where the last approval starts the apply, the button says so", async ({ page, server }) => {
  const api = await adminWithWorkspace(page, server);
  await page.goto(`${server.url}/workspaces/app/settings/approvals`);
  await page.getByLabel("The last approval starts the apply").check();
  await save(page, "Save rule");
  await page.goto(`${server.url}/runs/${(await api.plan("app", FILES)).id}`);
  await button(page, "Approve and apply").click();
  await expect(runStatus(page)).toHaveText("Applied");
});
