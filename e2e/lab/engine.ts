import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished } from "vitest";

const LAB = "e2e/lab/docker-lab";

function labName() {
  if (!process.env.PLANDOCK_LAB) throw new Error("Run this through `npm test`, which starts an engine for it.");
  return process.env.PLANDOCK_LAB;
}

/** Removes every container, network, volume and pulled image from the tests' engine. */
export const resetEngine = () => void execFileSync(LAB, ["reset", labName()]);

export const restartEngine = () => void execFileSync(LAB, ["restart", labName()]);

export const docker = (...args) =>
  execFileSync(LAB, ["exec", labName(), "docker", ...args], { encoding: "utf8" }).trim();

export const containerNames = () => docker("ps", "--all", "--format", "{{.Names}}").split("\n").filter(Boolean).sort();

/** Runs a server through one of the lab's verbs until the test ends, and waits for it to say that it is ready. */
export async function startInLab(ready: RegExp, verb, ...args) {
  const server = spawn(LAB, [verb, labName(), ...args], { stdio: ["ignore", "ignore", "pipe"], detached: true });
  const exited = once(server, "exit");
  onTestFinished(async () => {
    if (server.exitCode === null) process.kill(-server.pid!);
    await exited;
  });
  let log = "";
  server.stderr.on("data", (text) => (log += text));
  await expect.poll(() => ready.test(log) || server.exitCode !== null, { timeout: 150_000 }).toBe(true);
  expect(log).toMatch(ready);
}

/** Publishes a release under a tag, and leaves the host without it. Gives its digest. */
export function publish(name, release) {
  const pushed = `127.0.0.1:5000/library/${name}`;
  const base = docker("create", "alpine:3.22");
  docker("commit", "--change", `LABEL release=${release}`, base, pushed);
  docker("rm", base);
  const [digest] = docker("push", pushed).match(/sha256:\w{64}/)!;
  docker("rmi", pushed);
  return digest;
}
