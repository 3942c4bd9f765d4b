import { test as base, expect } from "@playwright/test";
import { resetEngine } from "@/e2e/lab/engine";
import { PASSWORD, startServer } from "./server.mjs";
import { startSharedServer } from "./shared-server.mjs";

export { expect };

type Server = Awaited<ReturnType<typeof startServer>>;

const expectNoFault = (server) => expect(server.log(), "the server logged a fault").not.toMatch(/^\s+at |"stack":/m);

/** A test that gives `serverEnv`, even an empty one, has a server to itself. */
export const test = base.extend<
  { serverEnv?: object; serverPort: number; server: Server },
  { shared: { server?: Awaited<ReturnType<typeof startSharedServer>> } }
>({
  serverEnv: [undefined, { option: true }],
  serverPort: [0, { option: true }],
  shared: [
    async ({}, provide) => {
      const shared = { server: undefined };
      await provide(shared);
      await shared.server?.stop();
    },
    { scope: "worker" },
  ],
  async server({ serverEnv, serverPort, shared, browser }, provide) {
    resetEngine();
    if (!serverEnv && !(await shared.server?.reset())) {
      await shared.server?.stop();
      shared.server = await startSharedServer();
    }
    const server = serverEnv ? await startServer(serverEnv, serverPort) : shared.server;
    await provide(server);
    // Pages that the test opened itself would go on asking for things.
    for (const context of browser.contexts()) await context.close();
    if (serverEnv) await server.stop();
    expectNoFault(server);
  },
  // It names the server so that it is done, and its screenshot taken, before the server stops.
  async page({ page, server: _server }, provide) {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
    await provide(page);
    expect(faults).toEqual([]);
  },
});

export const button = (page, name) => page.getByRole("button", { name, exact: true });

export const runStatus = (page) => page.getByRole("main").getByRole("status");

export async function signIn(page, server, email) {
  await page.goto(`${server.url}/sign-in`);
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Sign in").click();
  await expect(page.getByRole("heading", { name: "Workspaces", exact: true })).toBeVisible();
}

/** A signed-in admin with one empty workspace, `app`, and a client for the API. */
export async function adminWithWorkspace(page, server) {
  const email = server.addUser("admin");
  const api = server.apiAs(email);
  await api.json("POST", "/workspaces", { name: "app" });
  await signIn(page, server, email);
  return api;
}

export async function approveAndApply(page, outcome = "Applied") {
  await expect(button(page, "Request changes")).toBeEnabled();
  // Some tests are about a plan that is expected to fail.
  for (const box of await page.getByLabel("I understand that this is expected to fail").all()) await box.check();
  await button(page, "Approve").click();
  await button(page, "Apply").click();
  await expect(runStatus(page)).toHaveText(outcome);
}

/** What a container's port answers, once it does. */
export const expectServed = (url, text) =>
  expect
    .poll(() => fetch(url, { headers: { Connection: "close" } }).then((response) => response.text(), String))
    .toContain(text);
