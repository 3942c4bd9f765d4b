import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { button, expect } from "./fixtures";

export const alertIn = (scope) => scope.getByRole("alert").filter({ hasText: /./ });

export const row = (page, list, text) =>
  page.getByRole("list", { name: list }).getByRole("listitem").filter({ hasText: text });

/** Clicks `opener`, fills the dialog's fields by their labels, and submits it. */
export async function submitDialog(page, opener, fields = {}) {
  await opener.click();
  const dialog = page.getByRole("dialog");
  for (const [label, value] of Object.entries<string>(fields)) {
    const field = dialog.getByLabel(label, { exact: true });
    await ((await field.evaluate(({ tagName }) => tagName)) === "SELECT"
      ? field.selectOption(value)
      : field.fill(value));
  }
  await dialog.locator("[type=submit]").click();
  return dialog;
}

export async function takeSecret(dialog) {
  const secret = await dialog.locator("textarea").inputValue();
  await button(dialog, "Done").click();
  return secret;
}

export async function expectRefusal(dialog, text) {
  await expect(alertIn(dialog)).toContainText(text);
  await button(dialog, "Close").click();
}

/** Everything in the database's files, to search for what must not be there in plain. */
export const storedBytes = ({ data }) =>
  readdirSync(data)
    .filter((name) => name.startsWith("plandock.db"))
    .map((name) => readFileSync(join(data, name), "latin1"))
    .join();

export async function listenOnLoopback(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    stop: () => server.close().closeAllConnections(),
  };
}
