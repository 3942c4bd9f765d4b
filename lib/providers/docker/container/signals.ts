import type { ContainerInspectInfo } from "dockerode";
import type { DockerClient } from "@/lib/providers/docker/connection/client";

/** The usual stop signals, as Linux numbers them. Node's own table is that of the machine that it runs on. */
const signalNumbers = new Map(
  Object.entries({ HUP: 1, INT: 2, QUIT: 3, USR1: 10, USR2: 12, TERM: 15, WINCH: 28, PWR: 30, "RTMIN+3": 37 }),
);

export function signalNumber(signal: string): number | undefined {
  return /^[1-9]\d?$/.test(signal) ? Number(signal) : signalNumbers.get(signal.toUpperCase().replace(/^SIG/, ""));
}

/**
 * Whether a container's first process, as `ps -o caught,blocked,wchan` shows it, is sure not to notice a signal. Linux
 * drops a signal that such a process neither catches nor blocks.
 */
export function missesSignal([caught, blocked, waitsIn]: readonly string[], signal: string): boolean {
  const number = signalNumber(signal);
  if (!number || ![caught, blocked].every((mask) => /^[0-9a-f]{16}$/.test(mask))) return false;
  // While a process waits for signals, as tini does, they do not show as blocked. So it must be seen to wait for something else.
  if (!/^\w*[a-z]/.test(waitsIn ?? "") || /sigtimed|refriger/.test(waitsIn)) return false;
  const bit = BigInt(2 ** (number - 1));
  return ((BigInt(`0x${caught}`) | BigInt(`0x${blocked}`)) & bit) === BigInt(0);
}

/** False wherever the engine cannot tell, as on a host whose `ps` lacks these columns. */
export async function missesStopSignal(docker: DockerClient, info: ContainerInspectInfo): Promise<boolean> {
  const { Id, Name, State, Config, HostConfig } = info;
  // In another's process namespace it is not the first process.
  if (/^(host|container:)/.test(HostConfig.PidMode ?? "")) return false;
  const rows = await docker.call<string[][]>(`list the processes of ${Name.slice(1)}`, (api) =>
    api
      .getContainer(Id)
      .top({ ps_args: "-o pid,caught,blocked,wchan:64" })
      .then(
        ({ Processes }) => Processes ?? [],
        () => [],
      ),
  );
  // Docker numbers the processes as the host does, and Podman as the container does.
  const first = rows.find(([pid]) => [State.Pid, 1].includes(Number(pid)));
  const { StopSignal } = Config as { StopSignal?: string };
  return first !== undefined && missesSignal(first.slice(1), StopSignal || "SIGTERM");
}
