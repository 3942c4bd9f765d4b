import { expect, test } from "vitest";
import { containerNames, docker } from "@/e2e/lab/engine";
import { container } from "@/e2e/with-worker";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { decideWatch } from "@/lib/server/runs/watch";
import { engineIds, worker } from "./subjects";

const release = (version) => container("app", `env = ["V=${version}"]\n stop_signal = "SIGKILL"`);
const version = () => docker("exec", "app", "sh", "-c", "echo $V");
const latest = () => db().run.findFirst({ orderBy: { number: "desc" } });
const untilWatched = () =>
  expect.poll(async () => (await latest()).progress?.stage, { timeout: 60_000, interval: 50 }).toBe("watch");

test("a release outlasts a shutdown in its watch, is undone after a kill there, and is completed after one in Finish", async () => {
  const subject = await worker();
  await subject.apply(release(1));
  const watchFor = (watchSeconds) => db().workspace.updateMany({ data: { watchSeconds } });

  await watchFor(4);
  let applying = subject.apply(release(2));
  await untilWatched();
  expect(await subject.signal("SIGTERM")).toMatchObject({ code: 0 });
  expect(await applying).toMatchObject({ succeeded: true });
  expect(version()).toBe("2");

  const old = engineIds();
  applying = subject.apply(release(3));
  await untilWatched();
  await subject.signal("SIGKILL");
  expect((await applying).output).toMatch(/did not finish.*The apply was undone/s);
  expect(await latest()).toMatchObject({ status: "failed", undo: { cause: "crash", isWhole: true }, progress: null });
  expect(engineIds()).toEqual(old);
  expect(await subject.recordedIds()).toEqual(old);

  await watchFor(1);
  const killed = subject.proxy.next(
    (call) => call.startsWith("DELETE /containers/"),
    (_forward, drop) => subject.signal("SIGKILL").then(drop),
  );
  expect((await subject.apply(release(4))).output).toContain("completed after an interruption");
  await killed;
  expect(await latest()).toMatchObject({ status: "applied", undo: null });
  expect(version()).toBe("4");
  expect(containerNames()).toEqual(["app"]);
  expect(await subject.recordedIds()).toEqual(engineIds());
});

test("Keep now and Undo now are obeyed by the worker that follows a dead one", async () => {
  const subject = await worker();
  await db().workspace.updateMany({ data: { watchSeconds: 600, leavesFailure: true } });
  async function decidedAfterKill(number, decision) {
    const applying = subject.apply(`${release(number)}output "version" { value = ${number} }`);
    await untilWatched();
    const grant = await authorize(subject.admin, "run.decide", { runId: (await latest()).id });
    await subject.current().signal("SIGKILL");
    await decideWatch(grant, decision);
    await subject.takeOver();
    await applying;
    return latest();
  }

  expect(await decidedAfterKill(1, "keep")).toMatchObject({ status: "applied" });
  expect(await decidedAfterKill(2, "keep")).toMatchObject({ status: "applied", undo: null });
  expect(await decidedAfterKill(3, "undo")).toMatchObject({ status: "failed", undo: { cause: "request" } });
  expect(version()).toBe("2");
  expect(containerNames()).toEqual(["app"]);
  expect(await subject.plansNothing(`${release(2)}output "version" { value = 2 }`)).toBe(true);
});

test("the plan that follows a run that no worker could settle changes nothing on the host", async () => {
  const subject = await worker();
  await subject.apply(release(1));
  await db().workspace.updateMany({ data: { watchSeconds: 4 } });
  const applying = subject.apply(release(2));
  await untilWatched();
  await subject.signal("SIGKILL", { attempts: 4 });
  expect((await applying).output).toContain("could not be settled");

  subject.proxy.calls.length = 0;
  expect(await subject.plan(release(2))).toMatchObject({ status: "planned", summary: { add: 0, destroy: 1 } });
  expect(subject.proxy.calls).toEqual([]);
});
