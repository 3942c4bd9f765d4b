import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { logText, readLog } from "./logs";
import { inspectContainer } from "./start";

const LOG_LINES = 200;
const LOG_CHARACTERS = 100_000;

export type LiveContainer = Readonly<{
  /** Docker's word, such as `running` or `exited`. */
  status: string;
  since: string;
  exitCode?: number;
  restarts: number;
  health?: string;
  /** As `docker ps` writes them. */
  ports: readonly string[];
  log?: string;
}>;

/** Undefined if the engine has none with this whole id. `mask` sees the log before it is cut, so no secret is split. */
export async function liveContainer(
  docker: DockerClient,
  id: string,
  mask?: (log: string) => string,
): Promise<LiveContainer | undefined> {
  const info = await inspectContainer(docker, id);
  if (info?.Id !== id) return undefined;
  const { Status, Running, StartedAt, FinishedAt, ExitCode, Health } = info.State;
  const hasEnded = !Running && Status !== "created";
  const ports = Object.entries(info.NetworkSettings.Ports ?? {}).flatMap(([inner, bindings]) =>
    (bindings ?? []).map(
      ({ HostIp, HostPort }) => `${HostIp.includes(":") ? `[${HostIp}]` : HostIp}:${HostPort} → ${inner}`,
    ),
  );
  const log =
    mask &&
    info.HostConfig.LogConfig?.Type !== "none" &&
    (await readLog(docker, id, { stdout: true, stderr: true, tail: LOG_LINES }));
  return {
    status: Status,
    since: Running ? StartedAt : hasEnded ? FinishedAt : info.Created,
    exitCode: hasEnded ? ExitCode : undefined,
    restarts: info.RestartCount,
    health: Running ? Health?.Status : undefined,
    ports,
    log: log ? mask(logText(log, info.Config.Tty)).slice(-LOG_CHARACTERS) : undefined,
  };
}
