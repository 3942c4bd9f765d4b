// The CLI and the worker behind one interface, so that each fault is tried on both.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { docker, resetEngine } from "@/e2e/lab/engine";
import { startProxy } from "@/e2e/lab/proxy.mjs";
import { db } from "@/lib/server/database/client";
import { readState } from "@/lib/server/history/store";
import { openData } from "@/lib/server/startup";
import { apply, approve, newWorkspace, person, queueRun, settled as settledFor } from "@/lib/server/testing";

const CLI = resolve("bin/plandock.js");

/** The ids of all containers, networks and volumes, less snapshots and their helpers, which no state has. */
export const engineIds = () =>
  [
    docker("ps", "-a", "--no-trunc", "--format", "{{.ID}} {{.Names}}"),
    docker("network", "ls", "-q", "--no-trunc", "--filter", "type=custom"),
    docker("volume", "ls", "-q"),
  ]
    .flatMap((text) => text.split("\n").filter(Boolean))
    .filter((line) => !/plandock-(snapshot|helper)-/.test(line))
    .map((line) => line.split(" ")[0])
    .sort();

/** A folder on a small disk of its own. */
function smallDisk() {
  const path = mkdtempSync(join(tmpdir(), "plandock-disk-"));
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=32m", "none", path]);
  onTestFinished(() => {
    execFileSync("umount", ["--lazy", path]);
    rmSync(path, { recursive: true });
  });
  const filler = join(path, "filler");
  return {
    path,
    fillDisk: () => expect(() => writeFileSync(filler, Buffer.alloc(32 * 2 ** 20))).toThrow("ENOSPC"),
    freeDisk: () => rmSync(filler),
  };
}

async function surroundings() {
  resetEngine();
  const proxy = await startProxy();
  onTestFinished(proxy.stop);
  return { proxy, ...smallDisk() };
}

function launch(args, options) {
  const child = spawn(process.execPath, [CLI, ...args], options);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const ended = once(child, "close").then(([code]) => ({ code, output: output.replace(/\s+/g, " ") }));
  onTestFinished(async () => void (child.kill("SIGKILL"), await ended));
  return {
    ended,
    output: () => output,
    signal: (name) => (child.kill(name), ended),
    /** Process ids, oldest first. */
    children: () => readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8").split(" ").filter(Boolean),
  };
}

export async function cli({ flags = [] } = {}) {
  const around = await surroundings();
  const options = { cwd: around.path, env: { HOME: around.path, DOCKER_HOST: around.proxy.host } };
  let running;
  return {
    ...around,
    signal: (name) => running.signal(name),
    async apply(text) {
      writeFileSync(join(around.path, "main.tf"), text);
      running = launch(["apply", "-auto-approve", "-no-color", ...flags], options);
      const { code, output } = await running.ended;
      return { succeeded: code === 0, output };
    },
    async plansNothing(text) {
      writeFileSync(join(around.path, "main.tf"), text);
      return (await launch(["plan", "-detailed-exitcode"], options).ended).code === 0;
    },
    /** The ids in state, once the next command has had its turn. */
    async recordedIds() {
      expect(await launch(["show"], options).ended).toMatchObject({ code: 0 });
      const file = join(around.path, "terraform.tfstate");
      const { resources = [] } = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
      return resources.flatMap(({ instances }) => instances.map(({ attributes }) => attributes.id)).sort();
    },
  };
}

/** A worker process on a database of its own, with the services called from here. */
export async function worker(env = {}) {
  const around = await surroundings();
  globalThis.plandockSingletons?.clear();
  const variables = { PLANDOCK_DATA: around.path, PLANDOCK_LOG_LEVEL: "error", PLANDOCK_WATCH_SECONDS: "0", ...env };
  for (const [name, value] of Object.entries<string>(variables)) vi.stubEnv(name, value);
  onTestFinished(async () => void (await db().$disconnect(), vi.unstubAllEnvs()));
  await openData();

  const start = () => launch(["worker"], { env: { ...process.env, DOCKER_HOST: around.proxy.host } });
  let running = start();
  await expect.poll(() => db().worker.count(), { timeout: 120_000 }).toBe(1);
  const admin = await person("admin");
  const name = await newWorkspace(admin);
  const workspace = () => db().workspace.findUniqueOrThrow({ where: { name } });

  /** In place of waiting for it. */
  const expireLease = (data = {}) =>
    db().queuedJob.updateMany({ where: { leaseId: { not: null } }, data: { leaseId: null, ...data } });
  async function settled({ id }) {
    const run = await settledFor(admin, { id });
    return { ...run, output: run.diagnostics.map(({ summary, detail }) => `${summary}: ${detail}`).join("\n") };
  }
  const plan = async (text) => settled(await queueRun(admin, name, { "main.tf": text }));
  async function takeOver(jobData = {}) {
    await expireLease(jobData);
    running = start();
  }

  return {
    ...around,
    admin,
    start,
    expireLease,
    takeOver,
    plan,
    plansNothing: async (text) => (await plan(text)).status === "unchanged",
    current: () => running,
    /** Ends the worker, and has another take over. */
    async signal(signal, jobData = {}) {
      const { ended } = running;
      await running.signal(signal);
      await takeOver(jobData);
      return ended;
    },
    async apply(text) {
      let run = await plan(text);
      if (run.status === "planned") {
        await approve(admin, run, { acceptsDataLoss: true });
        await apply(admin, run);
        run = await settled(run);
      }
      expect((await workspace()).applyingRunId).toBeNull();
      return { succeeded: run.status !== "failed", output: run.output };
    },
    async recordedIds() {
      const current = await workspace();
      const { records } = await readState(current, current.serial);
      return records.map((record) => JSON.parse(record).attributes.id).sort();
    },
  };
}
