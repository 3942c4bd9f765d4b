import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { readMetrics } from "@/lib/server/metrics";
import { discardRun } from "@/lib/server/runs/apply";
import { settings } from "@/lib/server/settings";
import { claimRun, newWorkspace, person, queueRun, withDatabase } from "@/lib/server/testing";
import { LeaseLost, leaseWatcher, releaseLease, underLease } from "./leases";
import { announceWorker, liveWorkers } from "./workers";

withDatabase();
const HOUR = 3_600_000;
let admin, workspace, watch, elapsed;

const queue = () => queueRun(admin, workspace, { "main.tf": "" });
const renew = (lease) => underLease(lease, async () => "renewed");
const stepClock = (milliseconds) => vi.setSystemTime(Date.now() + milliseconds);
/** Lets this share of a lease's length pass, under another worker's eyes. */
async function pass(share) {
  await watch();
  elapsed += share * settings().leaseMs;
  await watch();
}

beforeEach(async () => {
  await db().queuedJob.deleteMany();
  admin = await person("admin");
  workspace = await newWorkspace(admin);
  [watch, elapsed] = [leaseWatcher(), 0];
  vi.useFakeTimers({ toFake: ["Date"] });
  vi.spyOn(performance, "now").mockImplementation(() => elapsed);
});
afterEach(() => void (vi.useRealTimers(), vi.restoreAllMocks()));

test.each([60_000, HOUR, -HOUR])("a worker that renews keeps its lease over a step of %i ms", async (step) => {
  await queue();
  const lease = await claimRun();
  for (let round = 0; round < 3; round++) {
    await watch();
    stepClock(step);
    await pass(0.9);
    expect(await claimRun()).toBeUndefined();
    expect(await renew(lease)).toBe("renewed");
  }
});

test.each([0, HOUR, -HOUR])("a dead worker's lease lasts its length over a step of %i ms", async (step) => {
  await queue();
  const dead = await claimRun();
  stepClock(step);
  await pass(0.9);
  expect(await claimRun()).toBeUndefined();
  await pass(0.2);
  await expect(renew(dead)).rejects.toThrow(LeaseLost);
  expect(await claimRun()).toMatchObject({ id: dead.id, attempts: 2 });

  // The next worker's lease starts afresh.
  await pass(0.9);
  expect(await claimRun()).toBeUndefined();
});

test("a job that waits is not put off by a step back", async () => {
  const { id } = await queue();
  stepClock(-HOUR);
  expect(await claimRun()).toMatchObject({ runId: id });
});

test("a dead worker does not count as live after a step back", async () => {
  await announceWorker("dead", 8);
  stepClock(-HOUR);
  await announceWorker("live", 4);
  expect(await liveWorkers()).toEqual({ count: 1, slots: 4 });
});

test("a job that is handed back has used no attempt", async () => {
  await queue();
  await releaseLease(await claimRun());
  expect(await claimRun()).toMatchObject({ attempts: 1 });
});

test("a workspace plans four runs at a time, and discarding one ends its lease and lets the next in", async () => {
  for (let runs = 0; runs < 5; runs++) await queue();
  const leases = (await Promise.all(Array.from({ length: 8 }, () => claimRun()))).filter(Boolean);
  expect(leases).toHaveLength(4);
  await discardRun(await authorize(admin, "run.discard", { runId: leases[0].runId }));
  await expect(renew(leases[0])).rejects.toThrow(LeaseLost);
  expect(await claimRun()).toMatchObject({ attempts: 1 });
});

test("a run counts as waiting until it is claimed, and again once its worker is silent", async () => {
  const grant = await authorize(admin, "server.read", {});
  const waiting = async () => (await readMetrics(grant)).text.match(/^plandock_waiting_runs (\d+)/m)[1];
  await queue();
  expect(await waiting()).toBe("1");
  await claimRun();
  expect(await waiting()).toBe("0");
  stepClock(2 * settings().leaseMs);
  expect(await waiting()).toBe("1");
});
