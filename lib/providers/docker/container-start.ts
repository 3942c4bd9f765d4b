import { setTimeout as sleep } from "node:timers/promises";
import type { ContainerInspectInfo } from "dockerode";
import { ProviderError } from "@/lib/engine/provider";
import { refuse } from "@/lib/providers/validation";
import type { DockerClient } from "./client";
import type { Container } from "./container-schema";
import { timeoutSeconds } from "./shared";

/** A container that ends at once can still show as running 160 ms after its start. */
const watchMilliseconds = 300;
const pollMilliseconds = 100;

export const inspectContainer = (docker: DockerClient, id: string): Promise<ContainerInspectInfo | undefined> =>
  docker.find(`read container ${id}`, (api) => api.getContainer(id).inspect());

async function lastLogLines(docker: DockerClient, id: string, tty: boolean): Promise<string> {
  const request = { stdout: true, stderr: true, tail: 20 };
  const log = Buffer.from((await docker.find("read the log", (api) => api.getContainer(id).logs(request))) ?? "");
  if (tty) return log.toString();
  // Without a terminal, each piece follows an 8-byte header that ends with its length.
  const pieces = [];
  for (let at = 0; at + 8 <= log.length; at += 8 + log.readUInt32BE(at + 4)) {
    pieces.push(log.subarray(at + 8, at + 8 + log.readUInt32BE(at + 4)));
  }
  return Buffer.concat(pieces).toString();
}

async function requireRunning(
  docker: DockerClient,
  id: string,
  { name, tty }: Container,
): Promise<ContainerInspectInfo> {
  const info = await inspectContainer(docker, id);
  if (info?.State.Running) return info;
  const ending = info ? `with exit code ${info.State.ExitCode}` : "and removed itself";
  const log = (await lastLogLines(docker, id, tty)).trimEnd();
  const detail =
    `Container ${name} ended ${ending}, but must_run is true. Give it a command that keeps running, or set ` +
    "must_run = false if it is a job.";
  throw new ProviderError([{ severity: "error", summary: "Container exited immediately", detail, log }]);
}

async function awaitHealthy(docker: DockerClient, id: string, container: Container): Promise<void> {
  const deadline = Date.now() + container.wait_timeout * 1000;
  for (;;) {
    const { Health } = (await requireRunning(docker, id, container)).State;
    if (!Health)
      refuse("Nothing to wait for", "wait is true, but neither the container nor its image has a healthcheck.", [
        "wait",
      ]);
    if (Health.Status === "healthy") return;
    if (Date.now() > deadline) {
      refuse(
        "Container did not become healthy",
        `Container ${container.name} is still ${Health.Status} after ${container.wait_timeout} s. ` +
          "Mend its healthcheck or raise wait_timeout.",
      );
    }
    await sleep(pollMilliseconds);
  }
}

/** Starts a container and waits for whatever its arguments ask: its end, its health, or that it stays up. */
export async function startContainer(docker: DockerClient, id: string, container: Container): Promise<void> {
  const { name, attach, wait, must_run, timeouts } = container;
  await docker.call(`start container ${name}`, (api) => api.getContainer(id).start());
  if (attach) {
    await docker.find(
      `wait for container ${name}`,
      (api) => api.getContainer(id).wait(),
      timeoutSeconds(timeouts?.create),
    );
  } else if (wait) await awaitHealthy(docker, id, container);
  else if (must_run) {
    await sleep(watchMilliseconds);
    await requireRunning(docker, id, container);
  }
}
