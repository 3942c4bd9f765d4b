import { expect, test } from "vitest";
import { progressOf } from "./progress";

const changes = [
  { key: "a.web", kind: "replace" },
  { key: "a.db", kind: "create" },
  { key: "a.same", kind: "unchanged" },
];
const status = (status) => ({ kind: "status", status });
const step = (address, state) => ({ kind: "step", address, state });
const created = [status("applying"), step("a.web", "started"), step("a.web", "done")];

test.each([
  [[status("planned")], {}],
  [created, { "a.web": "running", "a.db": "waiting" }],
  [[...created, step("a.web (deposed object 1f)", "done")], { "a.web": "done", "a.db": "waiting" }],
  [[...created, step("a.db", "failed"), status("failed")], { "a.web": "not done", "a.db": "failed" }],
])("progress after events %#", (events, states) => {
  expect(Object.fromEntries(Array.from(progressOf(changes, events), ([key, { state }]) => [key, state]))).toEqual(
    states,
  );
});
