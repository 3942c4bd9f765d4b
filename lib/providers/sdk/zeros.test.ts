import { expect, test } from "vitest";
import { toJson } from "@/lib/values/json";
import { t } from "@/lib/values/type";
import { computed, optional } from "./fields";
import { defineProvider } from "./provider";
import { defineResource } from "./resource";
import { driver } from "./testing";

let seenByDelete;
const timer = defineResource({
  schema: { id: computed(t.string), grace: { ...optional(t.number), zeroCounts: true } },
  create: () => ({ id: "t1" }),
  delete: (_client, { grace }) => (seenByDelete = grace),
});
const timers = driver(defineProvider({ version: "1.0.0", zeroIsUnset: true, resources: { timer } }), "timer");

test.each([
  [null, 0],
  [0, null],
  [0, 5],
  [5, 0],
])("from %j to %j is a change, which the delete sees", async (before, after) => {
  const edited = await timers.apply({ grace: after }, await timers.apply({ grace: before }));
  expect(toJson(edited.value).grace).toBe(after);
  await timers.destroy(edited);
  expect(seenByDelete).toBe(after ?? undefined);
});

test.each([
  [null, undefined],
  [0, 0],
])("a 0 that another tool stored is no change from %j, and counts as %j once applied", async (grace, meant) => {
  const foreign = { value: (await timers.apply({ grace: 0 })).value };
  await timers.destroy(foreign);
  expect(seenByDelete).toBeUndefined();
  const applied = await timers.apply({ grace }, foreign);
  expect(toJson(applied.value).grace).toBe(0);
  await timers.destroy(applied);
  expect(seenByDelete).toBe(meant);
});
