import { setTimeout as sleep } from "node:timers/promises";
import type { ContainerInspectInfo } from "dockerode";
import { type ApplyContext, ProviderError } from "@/lib/engine/provider";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { type Asked, containerAsDockers } from "@/lib/providers/docker/podman";
import { timeoutSeconds } from "@/lib/providers/docker/shared";
import { failCall } from "@/lib/providers/sdk/validation";
import { collectLog, readLog, warnIfCut } from "./logs";
import type { Container } from "./schema";

/** A container that ends at once can still show as running 160 ms after its start. */
const watchMilliseconds = 300;
const pollMilliseconds = 100;
const HEALTH_LINES = 10;

export const inspectContainer = (docker: DockerClient, id: string): Promise<ContainerInspectInfo | undefined> =>
  docker.find(`read container ${id}`, (api) => api.getContainer(id).inspect());

/** For comparing a container with the arguments that it was asked for with, whichever engine has it. */
export async function inspectAsked(
  docker: DockerClient,
  id: string,
  asked: Asked,
): Promise<ContainerInspectInfo | undefined> {
  const info = await inspectContainer(docker, id);
  return info && (await docker.engine()).isPodman ? containerAsDockers(info, asked) : info;
}

const lastLines = async (docker: DockerClient, id: string, { tty }: Container): Promise<string> =>
  (await readLog(docker, id, { stdout: true, stderr: true, tail: 20 }, tty)).text.trimEnd();

/** The end of a container's log, and what its healthcheck last said if that failed. */
export async function evidenceOf(docker: DockerClient, container: Container): Promise<string | undefined> {
  const log = await lastLines(docker, container.id!, container);
  const check = (await inspectContainer(docker, container.id!))?.State.Health?.Log?.at(-1);
  if (!check?.ExitCode) return log || undefined;
  const output = check.Output.trimEnd().split("\n").slice(-HEALTH_LINES).join("\n");
  return `${log}\n\nHealthcheck, exit code ${check.ExitCode}${output ? `:\n${output}` : ", with no output"}`.trimStart();
}

async function requireRunning(docker: DockerClient, id: string, container: Container): Promise<ContainerInspectInfo> {
  const info = await inspectContainer(docker, id);
  if (info?.State.Running) return info;
  const ending = info ? `with exit code ${info.State.ExitCode}` : "and removed itself";
  const log = await lastLines(docker, id, container);
  const detail =
    `Container ${container.name} ended ${ending}, but must_run is true. Give it a command that keeps running, or set ` +
    "must_run = false if it is a job.";
  throw new ProviderError([{ severity: "error", summary: "Container exited immediately", detail, log }]);
}

/** A restart policy hides an exit. That is only a warning: the container may be waiting for another to come up. */
async function watchStart(
  docker: DockerClient,
  id: string,
  container: Container,
  context: ApplyContext,
): Promise<void> {
  context.releaseSlot();
  await sleep(watchMilliseconds);
  const { State, RestartCount } = await requireRunning(docker, id, container);
  if (!State.Restarting && RestartCount === 0) return;
  context.warn({
    summary: "Container is restarting",
    detail: `Container ${container.name} ended just after its start, and its restart policy starts it again. Check that it comes up.`,
    log: await lastLines(docker, id, container),
  });
}

export async function awaitHealthy(
  docker: DockerClient,
  id: string,
  container: Container,
  isImpatient = false,
): Promise<void> {
  const deadline = Date.now() + container.wait_timeout * 1000;
  for (;;) {
    const { Health, Restarting } = (await requireRunning(docker, id, container)).State;
    if (!Health)
      failCall("Nothing to wait for", "wait is true, but neither the container nor its image has a healthcheck.", [
        "wait",
      ]);
    if (Health.Status === "healthy") return;
    const isLate = Date.now() > deadline;
    // Docker also calls a container unhealthy for the moment of a restart.
    if (isLate || (isImpatient && Health.Status === "unhealthy" && !Restarting)) {
      const detail = isLate
        ? `Container ${container.name} is still ${Health.Status} after ${container.wait_timeout} s. Mend its healthcheck or raise wait_timeout.`
        : `Container ${container.name} fails its healthcheck.`;
      const log = await evidenceOf(docker, { ...container, id });
      throw new ProviderError([{ severity: "error", summary: "Container did not become healthy", detail, log }]);
    }
    await sleep(pollMilliseconds);
  }
}

/** Runs a job to its end. Its output is collected as it comes, because a job with `rm` takes its log with it. */
async function runAttached(
  docker: DockerClient,
  id: string,
  { name, logs, tty, timeouts }: Container,
  context: ApplyContext,
): Promise<string | undefined> {
  const seconds = timeoutSeconds(timeouts?.create);
  const options = { _query: { stream: true, stdout: true, stderr: true }, _body: {} };
  const [output] = await docker.call(
    `run container ${name}`,
    async (api) => {
      const stream = logs ? await api.getContainer(id).attach(options as object) : undefined;
      return Promise.all([stream && collectLog(stream as AsyncIterable<Buffer>, tty), api.getContainer(id).start()]);
    },
    seconds,
  );
  await docker.find(`wait for container ${name}`, (api) => api.getContainer(id).wait(), seconds);
  return output && warnIfCut(output, name, context);
}

/** Starts a container and waits for whatever its arguments ask: its end, its health, or that it stays up. */
export async function startContainer(
  docker: DockerClient,
  id: string,
  container: Container,
  context: ApplyContext,
): Promise<Pick<Container, "container_logs">> {
  if (container.attach) return { container_logs: await runAttached(docker, id, container, context) };
  await docker.call(`start container ${container.name}`, (api) => api.getContainer(id).start());
  if (container.wait) await awaitHealthy(docker, id, container, context.isWatched);
  else if (container.must_run) await watchStart(docker, id, container, context);
  return {};
}
