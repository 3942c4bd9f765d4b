import { expect, test } from "vitest";
import { containerNames, docker } from "@/e2e/lab/engine";
import { container } from "@/e2e/with-worker";
import { db } from "@/lib/server/database/client";
import { engineIds, worker } from "./subjects";

const MOUNT =
  'volumes {\n volume_name = docker_volume.data.name\n container_path = "/data"\n}\nstop_signal = "SIGKILL"';
const release = (number) => `
  resource "docker_volume" "data" {
    name = "data"
    labels {
      label = "release"
      value = ${number}
    }
  }
  ${container("app", MOUNT)}`;
const broken = release(2).replace("stop_signal", 'entrypoint = ["false"]\nstop_signal');
const sh = (script) => docker("exec", "app", "sh", "-c", script);
const leftovers = () =>
  [...containerNames(), docker("images"), docker("volume", "ls", "--quiet")].join("\n").match(/plandock-\w+/g);

test("a worker that is killed in a copy, or once the volume is erased, loses no data and leaves no helper", async () => {
  const subject = await worker();
  await subject.apply(release(1));
  sh("echo kept > /data/file");
  await db().workspace.updateMany({ data: { watchSeconds: 1 } });

  for (const [moment, left] of [
    [/^PUT \/containers\/\w+\/archive/, null],
    [/^DELETE \/volumes\/data/, ["plandock-snapshot"]],
  ]) {
    const killed = subject.proxy.next(
      (call) => moment.test(call),
      (forward, drop) => subject.signal("SIGKILL").then(left ? forward : drop),
    );
    expect((await subject.apply(release(2))).output).toContain("The apply was undone");
    await killed;
    expect(sh("cat /data/file")).toBe("kept");
    await expect.poll(leftovers, { timeout: 30_000 }).toEqual(left);
  }
});

test("an undo that is cut off as it makes a volume again, or as it fills it, still brings the data back", async () => {
  const subject = await worker();
  await subject.apply(release(1));
  sh("echo kept > /data/file");
  await db().workspace.updateMany({ data: { watchSeconds: 1 } });

  const kill = (then) => subject.signal("SIGKILL").then(then);
  const next = (moment, act) => subject.proxy.next((call) => moment.test(call), act);
  const CREATE = /^POST \/volumes\/create/;
  async function cutOff() {
    // The first delete erases the old volume, and the second is the undo's.
    for (let seen = 0; seen < 2; seen++) await next(/^DELETE \/volumes\/data/, (forward) => forward());
    await next(CREATE, (forward) => kill(forward));
    await next(/^PUT \/containers\/\w+\/archive/, (_, drop) => kill(drop));
    await next(/^POST \/containers\/\w+\/start/, (_, drop) => kill(drop));
  }
  const killed = cutOff();
  expect((await subject.apply(broken)).output).toContain("The apply was undone");
  await killed;
  expect(sh("cat /data/file")).toBe("kept");
  expect(await subject.recordedIds()).toEqual(engineIds());
  await expect.poll(leftovers, { timeout: 30_000 }).toEqual(["plandock-snapshot"]);
});

test("a container is not made again on a volume whose data could not be put back", async () => {
  const subject = await worker();
  await subject.apply(release(1));
  sh("echo kept > /data/file");
  await db().workspace.updateMany({ data: { watchSeconds: 1 } });
  const lost = subject.proxy.next(
    (call) => /^POST \/containers\/\w+\/start/.test(call),
    (forward) => {
      docker("volume", "rm", docker("volume", "ls", "--quiet", "--filter", "name=plandock-snapshot"));
      return forward();
    },
  );
  expect((await subject.apply(broken)).output).toContain("docker_container.app needs docker_volume.data");
  await lost;
  expect(engineIds()).toEqual([]);
  expect(await subject.recordedIds()).toEqual([]);
});
