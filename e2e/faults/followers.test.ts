import { expect, test } from "vitest";
import { docker } from "@/e2e/lab/engine";
import { container } from "@/e2e/with-worker";
import { db } from "@/lib/server/database/client";
import { worker } from "./subjects";

const until = (read) => expect.poll(read, { timeout: 120_000, interval: 200 });
const follower = () => db().queuedJob.findFirst({ where: { kind: "follow" } });
const workload = () => db().workload.findFirst();

test("two workers follow a host once, and one takes over when the other is killed", async () => {
  const subject = await worker({ PLANDOCK_LEASE_SECONDS: "10" });
  const { streams } = subject.proxy;
  await until(() => streams.size).toBe(1);
  const second = subject.start();
  await until(() => db().worker.count()).toBe(2);
  expect(await subject.apply(container("web", 'network_mode = "none"'))).toMatchObject({ succeeded: true });
  await until(workload).toMatchObject({ health: { state: "running" } });
  expect(await follower()).toMatchObject({ attempts: 1 });
  await until(() => streams.size).toBe(1);

  await subject.current().signal("SIGKILL");
  docker("kill", "web");
  await until(workload).toMatchObject({ problem: "stopped" });
  expect(await follower()).toMatchObject({ attempts: 2 });
  await until(() => streams.size).toBe(1);

  expect((await second.signal("SIGTERM")).code).toBe(0);
  expect(await follower()).toMatchObject({ leaseId: null });
  await until(() => streams.size).toBe(0);
});
