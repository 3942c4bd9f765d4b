import { beforeEach, expect, test } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { db, transaction } from "@/lib/server/database/client";
import { addVersion, newRecord } from "@/lib/server/history/testing";
import { claimJob, LeaseLost } from "@/lib/server/queue/leases";
import { sealJson } from "@/lib/server/storage/vault";
import { newWorkspace, person, withDatabase } from "@/lib/server/testing";
import { finishDriftCheck, recheckDrift } from "./checks";
import { describeDrift, requestDriftCheck, scheduleDriftChecks } from "./drift";

withDatabase();
let admin, workspace;
const may = (permission) => authorize(admin, permission, { workspace });
const claimDriftCheck = () => claimJob({ kind: "drift" });
const drifted = (...keys) => ({
  status: "drifted",
  changes: keys.map((key) => ({ key, block: key, kind: "destroy", notes: [], rows: [] })),
});

beforeEach(async () => {
  await db().driftCheck.deleteMany();
  admin = await person("admin");
  workspace = await newWorkspace(admin);
  await addVersion(workspace, admin, [newRecord("docker_volume.a", { id: "a" })]);
});

test("one of many workers claims a scheduled check, which then falls due after its interval", async () => {
  await scheduleDriftChecks(await may("workspace.settings"), 60);
  const claims = (await Promise.all(Array.from({ length: 8 }, claimDriftCheck))).filter(Boolean);
  expect(claims).toHaveLength(1);
  await finishDriftCheck(claims[0], { status: "clean" });
  expect(await claimDriftCheck()).toBeUndefined();
  const { job, checkedAt } = await db().driftCheck.findFirst({ include: { job: true } });
  expect(Math.round((job.dueAt - checkedAt) / 60_000)).toBe(60);
});

test("each new drift is announced once, whatever outages come between", async () => {
  await db().webhook.create({
    data: { name: "all", format: "json", kinds: ["workspace.drifted"], sealedTarget: sealJson({}) },
  });
  async function announcedAfter(result) {
    await db().queuedJob.deleteMany({ where: { kind: "delivery" } });
    await requestDriftCheck(await may("workspace.plan"));
    await finishDriftCheck(await claimDriftCheck(), result);
    return (await db().queuedJob.findMany({ where: { kind: "delivery" } })).map(
      ({ message }) => message.data.addresses,
    );
  }
  expect(await announcedAfter(drifted("a"))).toEqual([["a"]]);
  expect(await announcedAfter({ status: "unreachable", reason: "" })).toEqual([]);
  expect(await announcedAfter(drifted("a"))).toEqual([]);
  expect(await announcedAfter(drifted("a", "b"))).toEqual([["b"]]);
  expect(await announcedAfter({ status: "clean" })).toEqual([]);
  expect(await announcedAfter(drifted("a"))).toEqual([["a"]]);
});

test("what a check saw while an apply was at work is thrown away", async () => {
  await requestDriftCheck(await may("workspace.plan"));
  const claim = await claimDriftCheck();
  await transaction((tx) => recheckDrift(tx, claim.driftCheckId));
  await expect(finishDriftCheck(claim, drifted("a"))).rejects.toThrow(LeaseLost);
  expect(await describeDrift(await may("workspace.read"))).toMatchObject({ checking: true, last: undefined });
});
