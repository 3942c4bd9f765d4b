import { callAction } from "./actions.mjs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { button, expect, signIn, test } from "./fixtures";
import { PASSWORD } from "./server.mjs";
import { alertIn, expectRefusal, row, storedBytes, submitDialog, takeSecret } from "./team";

// The audit log must have the making of the first account.
test.use({ serverEnv: {} });

async function trySignIn(page, server, email, password) {
  await page.goto(`${server.url}/sign-in`);
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await button(page, "Sign in").click();
}

const expectSignedIn = (page) => expect(page.getByRole("heading", { name: "Workspaces", exact: true })).toBeVisible();

async function expectSignedOut(page) {
  await page.reload();
  await expect(page).toHaveURL(/sign-in/);
}

async function takeUp(page, link, password) {
  await page.goto(link);
  await page.getByLabel("Password").fill(password);
  await button(page, "Continue").click();
  await expectSignedIn(page);
}

test("an admin invites, promotes, resets and disables someone, and can be recovered", async ({
  page,
  browser,
  server,
}) => {
  const admin = server.addUser("admin");
  const email = "ana@example.com";
  const ana = await browser.newPage();
  const of = (who, name) => button(row(page, "People", who), name);
  await signIn(page, server, admin);
  await page.getByRole("link", { name: "Settings" }).click();

  await expectRefusal(await submitDialog(page, button(page, "Invite"), { Email: admin }), "already has an account");
  const first = await takeSecret(
    await submitDialog(page, button(page, "Invite"), { Email: "Ana@Example.com", Role: "admin" }),
  );
  await expect(row(page, "People", email)).toContainText("Invited");
  await expectRefusal(await submitDialog(page, of(admin, "Change role"), { Role: "viewer" }), "is the last admin");

  const second = await takeSecret(await submitDialog(page, of(email, "Invite again")));
  await ana.goto(first);
  await expect(ana.getByRole("heading")).toHaveText("This link no longer works");
  await takeUp(ana, second, PASSWORD);
  await expect(ana.getByRole("navigation", { name: "Main" })).toContainText("Audit");

  await submitDialog(page, of(email, "Change role"), { Role: "planner" });
  await expect(row(page, "People", email)).toContainText("planner");
  for (const path of ["/settings", "/settings/notifications", "/audit"])
    expect((await ana.goto(server.url + path)).status()).toBe(404);

  const reset = await takeSecret(await submitDialog(page, of(email, "Reset password")));
  await expectSignedOut(ana);
  await trySignIn(ana, server, email, PASSWORD);
  await expect(alertIn(ana)).toContainText("do not match");
  await takeUp(ana, reset, "another password");

  const api = server.apiAs(email);
  await submitDialog(page, of(email, "Disable"));
  await expect(row(page, "People", email)).toContainText("Disabled");
  await expectSignedOut(ana);
  expect((await api.send("GET", "/workspaces")).status).toBe(401);
  await trySignIn(ana, server, email, "another password");
  await expect(alertIn(ana)).toContainText("This account is disabled");
  await of(email, "Enable").click();
  await expect(of(email, "Disable")).toBeVisible();
  expect((await api.send("GET", "/workspaces")).status).toBe(200);

  await submitDialog(page, of(email, "Disable"));
  for (let tries = 0; tries < 10; tries++) {
    await trySignIn(ana, server, email, "forgotten");
    await expect(alertIn(ana)).toBeVisible();
  }
  await expect(alertIn(ana)).toContainText("Too many failed sign-ins");
  expect(server.admin(["recover", email, "--role", "admin"], `${PASSWORD}\n`)).toContain("as admin");
  await signIn(ana, server, email);

  await submitDialog(page, of(admin, "Change role"), { Role: "viewer" });
  await expectSignedIn(page);
  await expect(page.getByRole("navigation", { name: "Main" })).not.toContainText("Settings");
  const log = await server.apiAs(email).json("GET", "/audit");
  expect(log.map(({ action }) => action).filter((action) => action.startsWith("user."))).toEqual(
    "create create reset-password set-password change-role reset-password set-password disable enable disable recover change-role"
      .split(" ")
      .map((action) => `user.${action}`),
  );
});

test("people manage their own tokens, sessions and password", async ({ page, browser, server }) => {
  const email = server.addUser("approver");
  await server.apiAs(server.addUser("admin")).json("POST", "/workspaces", { name: "app" });
  const laptop = await browser.newPage();
  await signIn(laptop, server, email);
  await signIn(page, server, email);
  await page.getByRole("link", { name: email }).click();

  await button(page, "New token").click();
  await expect(page.getByLabel("Role").getByRole("option")).toHaveText([/Viewer/, /Planner/, /Approver/]);
  await button(page, "Close").click();
  const newToken = async (fields) => takeSecret(await submitDialog(page, button(page, "New token"), fields));
  const weekly = await newToken({ Name: "weekly", Role: "viewer", Expires: "7" });
  const lasting = await newToken({ Name: "lasting", Role: "approver", Expires: "0" });
  await expect(row(page, "API tokens", "weekly")).toContainText("expires in 7 days");
  await expect(row(page, "API tokens", "lasting")).toContainText("never expires");
  const setVariable = async (token) => {
    const request = { method: "PUT", headers: { Authorization: `Bearer ${token}` }, body: '{"value": "x"}' };
    return (await fetch(`${server.url}/api/v1/workspaces/app/variables/a`, request)).status;
  };
  expect([await setVariable(weekly), await setVariable(lasting)]).toEqual([403, 204]);
  expect(storedBytes(server)).not.toContain(lasting);

  const database = new Database(join(server.data, "plandock.db"));
  const secrets = database
    .prepare("SELECT token FROM Session UNION SELECT hash FROM ApiToken UNION SELECT password FROM Account")
    .pluck()
    .all();
  database.exec("UPDATE ApiToken SET expiresAt = createdAt WHERE name = 'weekly'").close();
  const html = await (await page.reload()).text();
  expect(secrets).toHaveLength(7);
  for (const secret of [...secrets, weekly, lasting]) expect(html).not.toContain(secret);
  await expect(row(page, "API tokens", "weekly")).toContainText("Expired");
  await submitDialog(page, button(row(page, "API tokens", "lasting"), "Revoke"));
  await expect(page.getByText("lasting")).toHaveCount(0);
  expect([await setVariable(weekly), await setVariable(lasting)]).toEqual([401, 401]);

  const sessions = row(page, "Sessions", "Signed in");
  await expect(sessions).toHaveText([/This browser/, /Revoke/]);
  await button(sessions, "Revoke").click();
  await expect(sessions).toHaveCount(1);
  await expectSignedOut(laptop);

  await signIn(laptop, server, email);
  const change = (current) =>
    submitDialog(page, button(page, "Change password"), {
      "Current password": current,
      "New password": "a new password",
    });
  await expectRefusal(await change("a guess"), "not your current password");
  await change(PASSWORD);
  await expect(page.getByText("Your password is changed.")).toBeVisible();
  await expectSignedOut(laptop);
  await page.reload();
  await expect(sessions).toHaveCount(1);
  await trySignIn(laptop, server, email, "a new password");
  await expectSignedIn(laptop);
});

test("a reset link signs its owner in during a lock-out", async ({ page, browser, server }) => {
  const email = server.addUser("viewer");
  await signIn(page, server, server.addUser("admin"));
  const guess = () => callAction(server.url, "signInAction", { email, password: "forgotten" }, {});
  await Promise.all(Array.from({ length: 10 }, guess));
  expect((await guess()).code).toBe("rate-limited");
  await page.goto(`${server.url}/settings`);
  const link = await takeSecret(await submitDialog(page, button(row(page, "People", email), "Reset password")));

  const owner = await browser.newPage();
  await owner.goto(link);
  await owner.getByLabel("Password").fill("a new password");
  await button(owner, "Continue").click();
  await expect(owner.getByRole("link", { name: email })).toBeVisible();
});
