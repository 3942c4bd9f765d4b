import { expect, test } from "vitest";
import { containerNames, docker } from "@/e2e/lab/engine";
import { container } from "@/e2e/with-worker";
import { db } from "@/lib/server/database/client";
import { worker } from "./subjects";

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
