import type { ContainerInspectInfo } from "dockerode";
import { Unanswered } from "@/lib/engine/provider";
import type { Condition } from "@/lib/engine/release/condition";
import { DockerClient } from "@/lib/providers/docker/connection/client";
import type { Container } from "./schema";
import { inspectContainer } from "./start";

/** A container that was restarted less long ago than this may be in a crash loop. */
const SHAKY_MS = 30_000;

type Healthcheck = Readonly<{ Interval?: number; Timeout?: number; StartPeriod?: number; Retries?: number }>;

/** How long Docker may take to call a container unhealthy. Zero stands for its defaults. */
function healthcheckSeconds({ Config, State }: ContainerInspectInfo): number {
  if (!State.Health) return 0;
  const { Interval, Timeout, StartPeriod = 0, Retries }: Healthcheck = Config.Healthcheck ?? {};
  return (StartPeriod + (Retries || 3) * ((Interval || 30e9) + (Timeout || 30e9))) / 1e9;
}

function statusOf({ State }: ContainerInspectInfo): Pick<Condition, "status" | "phrase"> {
  const ending = State.OOMKilled ? "ran out of memory" : `ended with exit code ${State.ExitCode}`;
  if (State.Restarting) return { status: "restarting", phrase: ending };
  if (!State.Running) return { status: "ended", phrase: State.Status === "created" ? "has not started" : ending };
  if (State.Paused) return { status: "starting", phrase: "is paused" };
  // Podman reports an empty status where there is no healthcheck.
  const health = State.Health?.Status || "healthy";
  if (health === "unhealthy") return { status: "unhealthy", phrase: "fails its healthcheck" };
  return health === "healthy"
    ? { status: "running", phrase: "runs" }
    : { status: "starting", phrase: "is not healthy" };
}

/** `now` is the time on the engine's clock. */
export const conditionOf = (info: ContainerInspectInfo | undefined, waitTimeout: number, now: Date): Condition =>
  info
    ? {
        ...statusOf(info),
        startedAt: info.State.StartedAt,
        patienceSeconds: Math.max(waitTimeout, healthcheckSeconds(info)),
        isShaky: info.RestartCount > 0 && now.getTime() - Date.parse(info.State.StartedAt) < SHAKY_MS,
      }
    : { status: "missing", phrase: "is gone", patienceSeconds: waitTimeout };

const engineRuns = new WeakMap<DockerClient, string>();

/** A restart of the engine stops containers through no fault of theirs. It shows in the default bridge, which is made anew. */
async function failIfRestarted(docker: DockerClient, asker: DockerClient): Promise<void> {
  const networks = await asker.call("list networks", (api) => api.listNetworks({ filters: { name: ["^bridge$"] } }));
  const [before, now] = [engineRuns.get(docker), networks[0]?.Id ?? ""];
  engineRuns.set(docker, now);
  if (before === undefined || before === now) return;
  const detail = `The engine at ${docker.endpoint.host} has restarted.`;
  throw new Unanswered([{ severity: "error", code: "host-unreachable", summary: "Cannot reach Docker", detail }]);
}

export async function lookAtContainer(docker: DockerClient, { id, wait_timeout }: Container): Promise<Condition> {
  const info = await inspectContainer(docker, id!);
  const condition = conditionOf(info, wait_timeout, await docker.now());
  // An engine that is shutting down still answers on open connections, but takes no new one.
  const isUp = condition.status === "running" || condition.status === "starting";
  await failIfRestarted(docker, isUp ? docker : new DockerClient(docker.endpoint));
  return { ...condition, imageId: info?.Image };
}
