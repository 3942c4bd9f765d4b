import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { containerNames, docker, resetEngine } from "@/e2e/lab/engine";
import { folder } from "@/e2e/lab/folder";
import { startProxy } from "@/e2e/lab/proxy.mjs";

beforeEach(resetEngine);

const container = (name, rest) => ({
  "main.tf": `resource "docker_container" "${name}" {\n name = "${name}"\n image = "alpine:3.22"\n ${rest}\n}`,
});

test("a container that its restart policy keeps starting is a warning, with its log", async () => {
  const project = folder(container("job", 'command = ["sh", "-c", "echo no config; exit 3"]\n restart = "always"'));
  const proxy = await startProxy();
  onTestFinished(proxy.stop);
  project.env.DOCKER_HOST = proxy.host;
  // However slow the machine, it has ended once by the time that we look.
  void proxy.next(
    (call) => call.includes("/start"),
    async (forward) => {
      await forward();
      await vi.waitUntil(() => docker("inspect", "--format", "{{.RestartCount}}", "job") !== "0", 60_000);
    },
  );
  expect(await project.apply()).toMatch(/Warning: Container is restarting.*no config/);
});

test("a renamed container waits for its old self to give up the port", async () => {
  const serving =
    'command = ["sleep", "infinity"]\n destroy_grace_seconds = 2\n ports {\n internal = 80\n external = 8080\n}';
  const project = folder(container("old", serving));
  await project.apply();
  project.write(container("new", serving));
  expect(await project.apply()).toMatch(/old: Destruction complete.*new: Creating/);
  expect(containerNames()).toEqual(["new"]);
});

test("a tainted container makes way for a replacement that is created first under its name", async () => {
  const project = folder(
    container("app", 'command = ["sleep", "infinity"]\n lifecycle { create_before_destroy = true }'),
  );
  await project.apply();
  const old = docker("ps", "--quiet");
  await project.exits(0, "taint", "docker_container.app");
  await project.apply();
  expect(containerNames()).toEqual(["app"]);
  expect(docker("ps", "--quiet")).not.toBe(old);
  await project.plansNothing();
});
