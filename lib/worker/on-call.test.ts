import { beforeEach, describe, expect, test } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { requestChanges } from "@/lib/server/gate/approvals";
import { markEmergencyRead, rollBackAlone } from "@/lib/server/gate/emergency";
import { runsWaitingFor } from "@/lib/server/gate/waiting";
import { revealSecret } from "@/lib/server/history/reveal";
import { revertTo } from "@/lib/server/history/revert";
import { planAgain } from "@/lib/server/runs/create";
import { newWorkspace, person, queueRun, viewRun, withDatabase } from "@/lib/server/testing";
import { setOnCallSettings } from "@/lib/server/workspaces/settings";
import { setVariable, variableSchema } from "@/lib/server/workspaces/variables";
import { lockWorkspace } from "@/lib/server/workspaces/workspaces";
import { takeTo } from "./testing";

withDatabase();

let admin, planner, onCall, second, workspace;

beforeEach(async () => {
  await db().user.updateMany({ data: { disabled: true } });
  [admin, planner] = [await person("admin"), await person("planner")];
  [onCall, second] = [await person("approver"), await person("approver")];
  workspace = await newWorkspace(admin);
});

const as = (actor, permission, run?) => authorize(actor, permission, { workspace, runId: run?.id });
const allow = async (settings) =>
  setOnCallSettings(await as(admin, "workspace.settings"), {
    allowsEmergencyRollback: false,
    allowsReveal: false,
    ...settings,
  });
const setKey = async (actor, text) =>
  setVariable(await as(actor, "workspace.variables"), variableSchema.parse({ name: "key", text, sensitive: true }));
const files = (version) => ({
  "main.tf": `
    variable "key" { sensitive = true }
    resource "terraform_data" "app" { input = { version = ${version}, key = var.key } }
    output "key" {
      value     = var.key
      sensitive = true
    }`,
});
const ship = (version, request?) => takeTo("applied", admin, queueRun(planner, workspace, files(version), request));
const audited = async (action) =>
  (await db().auditEntry.findMany({ where: { workspace, action } })).map(({ actor, detail }) => `${actor} ${detail}`);

describe("an emergency rollback", () => {
  beforeEach(async () => {
    await setKey(second, "first-secret");
    await ship(1);
    await ship(2);
    await allow({ allowsEmergencyRollback: true });
  });
  const revert = async (serial = 1) => takeTo("planned", admin, revertTo(await as(onCall, "workspace.plan"), serial));
  const rollBack = async (run) =>
    rollBackAlone(await as(onCall, "run.approve", run), { digest: run.digest, reason: "The shop is down" });
  const waitsFor = async (actor, { id }) =>
    (await runsWaitingFor(await as(actor, "server.read"))).runs.some((run) => run.id === id);

  test("passes the approvals and a lock, and is marked until a second approver has read it", async () => {
    const run = await takeTo("planned", admin, planAgain(await as(onCall, "run.plan-again", await revert())));
    await lockWorkspace(await as(second, "workspace.lock"), "Release freeze");
    await rollBack(run);
    expect(await viewRun(admin, run)).toMatchObject({
      status: "applying",
      approvedBy: [onCall.email],
      emergency: { by: onCall.email, reason: "The shop is down", readBy: null },
    });
    expect(await audited("run.emergency-rollback")).toEqual([`${onCall.email} plan ${run.digest}: The shop is down`]);
    expect(await waitsFor(second, run)).toBe(true);
    expect(await waitsFor(onCall, run)).toBe(false);
    expect(await waitsFor(planner, run)).toBe(false);

    await expect(markEmergencyRead(await as(onCall, "run.approve", run))).rejects.toThrow("another approver's");
    await markEmergencyRead(await as(second, "run.approve", run));
    expect((await viewRun(admin, run)).emergency.readBy).toBe(second.email);
    expect(await waitsFor(admin, run)).toBe(false);
  });

  test("is refused where the workspace does not allow it, and to another plan's digest", async () => {
    const run = await revert();
    await expect(rollBack({ ...run, digest: "other" })).rejects.toThrow("not this run's plan");
    await allow({});
    await expect(rollBack(run)).rejects.toThrow("does not allow");
    expect((await viewRun(onCall, run)).emergencyOffer).toBeUndefined();
  });

  test("does not take other files that claim to be a revert", async () => {
    const operation = { kind: "revert", serial: 1, isUnedited: true };
    const run = await takeTo("planned", admin, queueRun(onCall, workspace, files(666), { operation }));
    await expect(rollBack(run)).rejects.toThrow("not a version as it was");
  });

  test("does not take a secret that no one has approved", async () => {
    await setKey(onCall, "second-secret");
    await expect(rollBack(await revert())).rejects.toThrow("var.key has a value that no one has approved");
  });

  test("takes the secret that today's version was approved with", async () => {
    await setKey(second, "second-secret");
    await ship(3);
    await rollBack(await revert());
    expect(await audited("run.emergency-rollback")).toHaveLength(1);
  });

  test("does not take a secret that later runs were approved without", async () => {
    await setKey(onCall, "second-secret");
    await takeTo("applied", admin, queueRun(planner, workspace, { "main.tf": "" }));
    await expect(rollBack(await revert())).rejects.toThrow("var.key has a value that no one has approved");
  });

  test("does not take a part of a version", async () => {
    const grant = await as(onCall, "run.plan-again", await revert());
    const options = { ...grant.run.options, targets: ["terraform_data.app"] };
    const part = await takeTo("planned", admin, planAgain({ ...grant, run: { ...grant.run, options } }));
    await expect(rollBack(part)).rejects.toThrow("not a version as it was");
  });

  test("does not go to a version that was applied only in part", async () => {
    await ship(3, { options: { targets: ["terraform_data.app"] } });
    await ship(4);
    await expect(rollBack(await revert(3))).rejects.toThrow("not approved and applied as a whole");
  });

  test("erases no data, and does not pass a request for changes", async () => {
    const run = await revert();
    const findings = [{ code: "data-loss", severity: "danger", address: "docker_volume.a", message: "", fix: "" }];
    await db().run.update({ where: { id: run.id }, data: { findings } });
    await expect(rollBack(run)).rejects.toThrow("This plan erases data");
    const unchecked = [{ ...findings[0], code: "not-checked", skipped: ["data-loss"] }];
    await db().run.update({ where: { id: run.id }, data: { findings: unchecked } });
    await expect(rollBack(run)).rejects.toThrow("could not check");
    const operation = { kind: "revert", serial: 1, isUnedited: true, restores: [{ snapshotId: "a", address: "b" }] };
    await db().run.update({ where: { id: run.id }, data: { findings: [], operation } });
    await expect(rollBack(run)).rejects.toThrow("restores a snapshot");

    const again = await revert();
    await requestChanges(await as(second, "run.approve", again), { digest: again.digest, reason: "Not that one" });
    await expect(rollBack(again)).rejects.toThrow("Changes were requested");
  });
});

test("an admin may reveal one secret, and an approver may where the workspace allows it", async () => {
  await setKey(second, "first-secret");
  await ship(1);
  const reveal = async (actor, secret) => revealSecret(await as(actor, "workspace.reveal"), secret);
  expect(await reveal(admin, { name: "key" })).toBe("first-secret");
  await expect(reveal(onCall, { name: "key" })).rejects.toThrow("only admins");

  await allow({ allowsReveal: true });
  const address = "terraform_data.app";
  expect(JSON.parse(await reveal(onCall, { address, name: "output" }))).toEqual({ key: "first-secret", version: 1 });
  await expect(reveal(planner, { name: "key" })).rejects.toThrow("approver role");
  await expect(reveal({ ...admin, token: { name: "ci", role: "admin" } }, { name: "key" })).rejects.toThrow(
    "API token",
  );
  await expect(reveal(onCall, { address, name: "constructor" })).rejects.toThrow("no longer has");
  expect(await audited("secret.reveal")).toEqual([`${admin.email} output.key`, `${onCall.email} ${address}.output`]);
});
