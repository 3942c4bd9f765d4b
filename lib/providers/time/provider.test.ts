import { expect, test } from "vitest";
import { driver } from "@/lib/providers/sdk/testing";
import { timeProvider } from "./provider";

const time = (kind) => driver(timeProvider(), `time_${kind}`);

test("a rotation that is due counts as gone", async () => {
  const rotating = time("rotating");
  expect(
    await rotating.read(await rotating.apply({ rfc3339: "2001-01-01T00:00:00Z", rotation_days: 1 })),
  ).toBeUndefined();
  expect(await rotating.read(await rotating.apply({ rotation_days: 1 }))).toBeDefined();
});

test.each([
  ["static", { rfc3339: "2023-02-30T00:00:00Z" }, "Invalid RFC3339 String Value"],
  ["static", { rfc3339: "tomorrow" }, "Invalid RFC3339 String Value"],
  ["offset", {}, "Invalid Attribute Combination"],
  ["sleep", { create_duration: "soon" }, "Invalid Attribute Value Match"],
])("time_%s refuses %j", async (kind, config, summary) => {
  expect(await time(kind).problems(config)).toMatchObject([{ summary }]);
});

test.each([
  ["static", "2020-02-12T06:36:13Z", { unix: 1581489373 }],
  ["offset", "2020-02-12T06:36:13Z,,,2,,,", { offset_days: 2, offset_years: null, rfc3339: "2020-02-14T06:36:13Z" }],
  ["sleep", ",2s", { create_duration: null, destroy_duration: "2s" }],
  ["rotating", "2020-01-01T00:00:00Z,2090-01-02T00:00:00Z", { rotation_rfc3339: "2090-01-02T00:00:00Z", day: 2 }],
])("time_%s imports %s", async (kind, id, attributes) => expect(await time(kind).import(id)).toMatchObject(attributes));
