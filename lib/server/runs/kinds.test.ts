import { expect, test } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { revertTo } from "@/lib/server/history/revert";
import { addVersion, newRecord } from "@/lib/server/history/testing";
import { changeAddress } from "@/lib/server/state-edits/state-runs";
import { newWorkspace, person, queueRun, withDatabase } from "@/lib/server/testing";
import { planAgain } from "./create";

withDatabase();

const address = "terraform_data.one";
const files = { "main.tf": "" };

test.each([
  ["plan", ({ actor, workspace }) => queueRun(actor, workspace.name, files)],
  ["plan", (grant) => changeAddress(grant, { kind: "replace", address })],
  ["destroy", ({ actor, workspace }) => queueRun(actor, workspace.name, files, { options: { mode: "destroy" } })],
  ["revert", (grant) => revertTo(grant, 1)],
  ["stateEdit", (grant) => changeAddress(grant, { kind: "forget", address })],
])("a run of the kind %s keeps it when it is planned again (%#)", async (kind, start) => {
  const admin = await person("admin");
  const workspace = await newWorkspace(admin);
  await addVersion(workspace, admin, [newRecord(address, { id: "1" })]);
  const run = await start(await authorize(admin, "workspace.plan", { workspace }));
  expect(run.kind).toBe(kind);
  expect((await planAgain(await authorize(admin, "run.plan-again", { runId: run.id }))).kind).toBe(kind);
});
