import { expect, onTestFinished, test, vi } from "vitest";
import { downloadLog, watchContainer } from "@/lib/server/containers/live";
import { person } from "@/lib/server/testing";
import * as processes from "@/lib/worker/processes";
import { docker } from "./lab/engine";
import { withWorker } from "./with-worker";

const team = withWorker();
const SECRET = "QWERTY-UIOP-ZXCVB";
const until = (read) => expect.poll(read, { timeout: 60_000, interval: 500 });

const printer = (name, script, rest = "") => `resource "docker_container" "${name}" {
  name    = "${name}"
  image   = "alpine:3.22"
  env     = [sensitive("KEY=${SECRET}")]
  command = ["sh", "-c", ${JSON.stringify(`dots() { head -c $1 /dev/zero | tr '\\0' .; }; ${script}; exec sleep infinity`)}]
  ${rest}
}\n`;

const live = async (name, actor = team.admin, version = undefined) =>
  (await watchContainer(await team.may("workspace.read", actor), `docker_container.${name}`, version)).found;
const lines = async (name) => (await live(name)).log.found.lines.map(({ text }) => text);
const download = async (name) => downloadLog(await team.may("workspace.read-logs"), `docker_container.${name}`);

test("a log is bounded, and has no part of a secret that Docker stores in two entries", async () => {
  const split = "dots 16378; printf %s $KEY; echo between >&2; echo; dots 16378; printf %s $KEY";
  await team.applied(
    team.plan(
      printer("split", split) +
        printer("typed", split, "tty = true") +
        printer("many", "seq 30000") +
        printer("endless", "dots 5000000"),
    ),
  );
  for (const name of ["split", "typed"]) {
    // Docker copies each stream by itself, so the line on stderr may be anywhere.
    await until(async () => (await download(name)).match(/\.\(sensitive value\)/g)?.length).toBe(2);
    expect(await download(name)).not.toMatch(/QWE|UIOP|CVB/);
  }

  await until(async () => (await lines("many")).at(-1)).toBe("30000");
  expect(await lines("many")).toHaveLength(1000);
  expect(await download("many")).toMatch(/^\S+Z 20001\n[^]*Z 30000\n$/);
  const { version } = (await live("many")).log.found;
  expect((await live("many", team.admin, version)).log.found).toEqual({ version, isCut: true });

  await until(async () => (await download("endless")).length).toBeGreaterThan(1_900_000);
  expect((await download("endless")).length).toBeLessThan(2_000_100);
  expect((await lines("endless")).join().length).toBeLessThan(4100);
});

test("polls take one process in all, and a planner gets usage but no output", async () => {
  const limits = `memory = 64\n cpus = "0.5"
    healthcheck {
      test     = ["CMD-SHELL", "echo key $KEY; test ! -e /sick"]
      interval = "1s"
    }`;
  await team.applied(team.plan(printer("web", "echo up", limits) + printer("shy", "true", "memory = sensitive(96)")));
  const taken = vi.spyOn(processes, "takeProcess");
  onTestFinished(() => taken.mockRestore());
  docker("exec", "web", "touch", "/sick");
  await until(async () => (await live("web")).healthcheck).toMatchObject({
    exitCode: 1,
    output: "key (sensitive value)\n",
  });
  expect(await lines("web")).toEqual(["up"]);
  expect(taken).toHaveBeenCalledOnce();

  const planner = await person("planner");
  await until(async () => (await live("web", planner)).usage).toMatchObject({
    memoryLimit: { amount: 64 * 2 ** 20, isOwn: true },
    cpuLimit: { amount: 0.5, isOwn: true },
  });
  const seen = await live("web", planner);
  expect(seen.log).toBeUndefined();
  expect(seen.healthcheck).toEqual({ at: expect.any(String), exitCode: 1, failures: expect.any(Number) });
  expect((await live("shy", planner)).usage.memoryLimit).toBeUndefined();
});
