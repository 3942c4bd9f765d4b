import { test as base, expect } from "@playwright/test";
import { resetEngine } from "@/e2e/lab/engine";
import { PASSWORD, startServer } from "./server.mjs";

export { expect };

export const test = base.extend<{
  serverEnv: object;
  serverPort: number;
  server: Awaited<ReturnType<typeof startServer>>;
}>({
  serverEnv: [{}, { option: true }],
  serverPort: [0, { option: true }],
  async server({ serverEnv, serverPort }, provide) {
    resetEngine();
    const server = await startServer(serverEnv, serverPort);
    await provide(server);
    await server.stop();
    expect(server.log(), "the server logged a fault").not.toMatch(/^\s+at |"stack":/m);
  },
  async page({ page }, provide) {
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
  await button(page, "Approve").click();
  await button(page, "Apply").click();
  await expect(runStatus(page)).toHaveText(outcome);
}

/** What a container's port answers, once it does. */
export const expectServed = (url, text) =>
  expect
    .poll(() => fetch(url, { headers: { Connection: "close" } }).then((response) => response.text(), String))
    .toContain(text);
