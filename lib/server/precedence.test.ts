import { EventEmitter } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { takeTurn } from "./precedence";

const callWithToken = () =>
  takeTurn({ url: "/api/v1/limits", headers: { authorization: "Bearer pdk_x" } }, new EventEmitter());

async function openPage() {
  const response = new EventEmitter();
  await takeTurn({ url: "/runs/1", headers: {} }, response);
  return () => response.emit("close");
}

test("a call with a token waits for a page, and a page's own calls do not", async () => {
  const order = [];
  const endPage = await openPage();
  const call = callWithToken().then(() => order.push("token"));
  await takeTurn({ url: "/api/search", headers: {} }, new EventEmitter());
  for (let turn = 0; turn < 5; turn++) await nextTurn();
  order.push("page");
  endPage();
  await call;
  expect(order).toEqual(["page", "token"]);
});

test("pages that never pause do not starve a call with a token", async () => {
  const ends = [await openPage()];
  const readers = setInterval(async () => ends.push(await openPage()), 20);
  await expect(callWithToken()).resolves.toBeUndefined();
  clearInterval(readers);
  for (const end of ends) end();
});
