import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { inflateRawSync } from "node:zlib";
import Database from "better-sqlite3";
import { button, expect } from "./fixtures";

/** Next has an alert of its own, through which it tells a screen reader the page's title. */
export const alertIn = (scope) => scope.locator("[role=alert]:not(#__next-route-announcer__)");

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

/** Everything in the database's files, with its deltas inflated, to search for what must not be there in plain. */
export function storedBytes({ data }) {
  const files = readdirSync(data).filter((name) => name.startsWith("plandock.db"));
  const database = new Database(join(data, "plandock.db"), { readonly: true });
  const query =
    "SELECT ltrim(redacted, '~') FROM Blob WHERE baseHash IS NOT NULL AND redacted IS NOT NULL OR redacted LIKE '~%'";
  const deltas = database.prepare<[], string>(query).pluck().all();
  database.close();
  // Closing a file drops this process's locks on it, so another one reads them.
  const bytes = execFileSync("cat", files, { cwd: data, encoding: "latin1", maxBuffer: Infinity });
  return [bytes, ...deltas.map((delta) => inflateRawSync(Buffer.from(delta, "base64")))].join();
}

export async function listenOnLoopback(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    stop: () => server.close().closeAllConnections(),
  };
}
