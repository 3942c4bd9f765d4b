import { expect, test } from "vitest";
import { failuresOf, progressOf } from "./progress";

const status = (status) => ({ kind: "status", status });
const stage = (stage) => ({ kind: "stage", stage });
const step = (action, state, address = "a.web") => ({ kind: "step", address, action, state, at: "2026-01-01" });
const did = (action, address?) => [step(action, "started", address), step(action, "done", address)];
const condition = (status, verdict) => ({ kind: "condition", address: "a.web", status, verdict });
const swapped = [...did("set-aside"), ...did("create")];
const failed = new Set(["a.web"]);
const undone = (outcome, rest = {}) => ({ undone: [{ key: "a.web", outcome, ...rest }] });

test("nothing has progress before the apply, and what is unchanged never has", () => {
  expect(progressOf([{ key: "a.web", kind: "create" }], [status("planned")]).size).toBe(0);
  expect(progressOf([{ key: "a.web", kind: "unchanged" }], [status("applying")]).size).toBe(0);
});

test("an undo is put down to what failed before it", () => {
  const events = [...swapped, condition("unhealthy", "failed"), stage("undo"), step("restore", "failed", "a.db")];
  expect(failuresOf(events)).toEqual(["a.web"]);
});

test.each([
  ["waiting", "replace", []],
  ["running", "replace", [step("create", "started"), ...did("set-aside")]],
  ["waiting: old one set aside", "replace", did("set-aside")],
  ["waiting: set aside", "destroy", did("set-aside")],
  ["watched", "replace", [...swapped, condition("running", "waiting")]],
  ["watched: restarting", "replace", [...swapped, condition("restarting", "waiting")]],
  ["done", "replace", [...did("create"), ...did("delete", "a.web (deposed object 1f)"), status("failed")]],
  ["waiting: to be undone", "replace", [...swapped, stage("undo")]],
  ["undone: put back", "replace", [...swapped, stage("undo"), ...did("remove"), ...did("restore")]],
  ["not done", "replace", [status("failed")]],
  ["down: deleted, not made again", "replace", [...did("delete"), status("failed")]],
  ["down: set aside, not made again", "replace", [...did("set-aside"), status("canceled")]],
  ["down: cut off", "create", [step("create", "started"), status("failed")]],
  ["failed: failed, old one deleted", "replace", [...did("delete"), step("create", "failed"), status("failed")]],
  ["failed", "create", [...did("create"), status("failed")], { failed }],
  ["kept: made, old one not deleted", "replace", [...did("create"), status("failed")]],
  ["kept: old one not deleted", "replace", [...swapped, step("delete", "failed"), status("applied")]],
  ["not done: not touched", "replace", [status("failed")], { undone: [] }],
  ["failed: failed, put back", "replace", [...swapped, status("failed")], { ...undone("restored"), failed }],
  ["down: put back, not well", "replace", [...swapped, status("failed")], undone("restored", { isWell: false })],
  ["down: not put back", "replace", [...swapped, status("failed")], undone("failed")],
  ["kept: kept", "create", [...did("create"), status("failed")], undone("kept")],
  ["undone: moved back", "move", [status("failed")], { undone: [] }],
  ["undone: out of state again", "import", [...did("import"), status("failed")], { undone: [] }],
  ["undone: back in state", "forget", [status("failed")], { undone: [] }],
])("a row reads %s", (expected, kind, events, ending?) => {
  const { state, label } = progressOf([{ key: "a.web", kind }], [status("applying"), ...events], ending).get("a.web");
  expect(label ? `${state}: ${label}` : state).toBe(expected);
});
