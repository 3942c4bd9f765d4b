import { readdirSync, readFileSync } from "node:fs";
import { callAction } from "./actions.mjs";
import { button, expect } from "./fixtures";

/** A node of a graph, or a tile of the Services picture. */
export const node = (page, address) =>
  page.locator(`:is(.react-flow__node, [data-tile])[data-id=${JSON.stringify(address)}]`);

export const row = (page, address) => page.getByRole("listitem", { name: address, exact: true });

export const openTab = (page, name) => page.getByRole("tab", { name }).click();

export const expectListed = (page, addresses) =>
  expect
    .poll(() =>
      page
        .getByRole("list", { name: "Changes" })
        .locator("> [aria-label]")
        .evaluateAll((rows) => rows.map(({ ariaLabel }) => ariaLabel)),
    )
    .toEqual(addresses);

export async function chooseFromMenu(page, address, item) {
  await button(row(page, address), "More").click();
  await page.getByRole("menuitem", { name: item }).click();
}

export const filesOfExample = (name) =>
  Object.fromEntries(
    readdirSync(`examples/${name}`, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name: file }) => `${parentPath}/${file}`)
      .map((path) => [path.slice(`examples/${name}/`.length), readFileSync(path, "utf8")]),
  );

/** Approves as the page's person and applies, without a visit to the run. */
export async function applyUnseen(page, server, api, { id, digest }) {
  const Cookie = (await page.context().cookies()).map(({ name, value }) => `${name}=${value}`).join("; ");
  await callAction(
    server.url,
    "approveRunAction",
    { runId: id, digest, acceptsDataLoss: true, acceptsErrors: true },
    { Cookie },
  );
  await api.json("POST", `/runs/${id}/apply`, {});
  expect((await api.settled(id)).status).toBe("applied");
}
