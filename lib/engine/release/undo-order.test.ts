import { expect, test } from "vitest";
import { parseAddress } from "@/lib/config/addresses/address";
import { Execution } from "@/lib/engine/execution";
import { inUndoOrder } from "./undo-order";

async function undone(direction, needs) {
  const objects = Object.entries(needs).map(([name, others]) => ({
    record: { address: parseAddress(`thing.${name}`), dependencies: others.map((other) => `thing.${other}`) },
    connection: { provider: {} },
  }));
  const names = [];
  await inUndoOrder(new Execution({}), objects, direction, async ({ record }) => void names.push(record.address.name));
  return names;
}

test("objects are undone after those that they need, or before them", async () => {
  const needs = { web: ["db"], db: ["net"], net: [] };
  expect(await undone("needs first", needs)).toEqual(["net", "db", "web"]);
  expect(await undone("users first", needs)).toEqual(["web", "db", "net"]);
});

test("records that need each other are all undone", async () => {
  const needs = { proxy: ["web"], web: ["db"], db: ["net", "web"], net: [] };
  expect(await undone("needs first", needs)).toEqual(["net", "db", "web", "proxy"]);
  expect((await undone("users first", needs)).toSorted()).toEqual(["db", "net", "proxy", "web"]);
});
