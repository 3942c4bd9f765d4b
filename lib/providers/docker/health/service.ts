import type { DockerClient, Failure } from "@/lib/providers/docker/connection/client";
import { type Duty, type Health, LOOP_MS, missing, type Problem, QUIET_MS } from "./health";

type Service = Readonly<{
  ID: string;
  Spec: { Mode: { Replicated?: { Replicas: number } } };
  Endpoint?: { Ports?: readonly { Protocol: string; TargetPort: number; PublishedPort?: number }[] };
}>;

type Task = Readonly<{
  ServiceID: string;
  DesiredState: string;
  Status: { State: string; Timestamp: string; Err?: string };
}>;

export type Swarm = Readonly<{ services: readonly Service[]; tasks: readonly Task[] }>;

/** Two calls, however many services there are. An engine that has left its swarm has none. */
export const readSwarm = (docker: DockerClient, seconds: number): Promise<Swarm> =>
  docker.call(
    "list the services",
    async (api) => {
      const unlessNoSwarm = (cause: Failure): never[] => {
        if (!/not a swarm manager/.test(cause.message)) throw cause;
        return [];
      };
      const lists = [api.listServices(), api.listTasks()].map((list) => list.catch(unlessNoSwarm));
      const [services, tasks] = await Promise.all(lists);
      return { services, tasks } as Swarm;
    },
    seconds,
  );

const ON_ITS_WAY = ["new", "pending", "assigned", "accepted", "preparing", "ready", "starting"];

const timeOf = ({ Status }: Task): number => Date.parse(Status.Timestamp);

/** `now` is on the engine's clock. A task that is on its way up is no problem, unless no node can take it. */
export function serviceHealth({ services, tasks: all }: Swarm, id: string, duty: Duty, now: number): Health {
  const service = services.find(({ ID }) => ID === id);
  if (!service) return missing(duty);
  const tasks = all.filter(({ ServiceID }) => ServiceID === id);
  const current = tasks.filter(({ DesiredState }) => ["ready", "running"].includes(DesiredState));
  const running = current.filter(({ Status }) => Status.State === "running");
  const coming = current.filter(({ Status }) => ON_ITS_WAY.includes(Status.State) && !Status.Err);
  const wanted = service.Spec.Mode.Replicated?.Replicas ?? current.length;

  const failed = tasks.filter(({ Status }) => ["failed", "rejected"].includes(Status.State));
  const [last = 0, previous = 0] = failed.map(timeOf).sort((one, other) => other - one);
  const isLoop = previous > 0 && last - previous < LOOP_MS && now < last + Math.max(QUIET_MS, 2 * (last - previous));
  const isDone = current.length === 0 && wanted > 0 && tasks.some(({ Status }) => Status.State === "complete");

  function problemOf(): Problem | null {
    if (duty === "none" || (duty === "job" && isDone)) return null;
    if (isLoop && current.length > 0) return "crash-loop";
    if (running.length + coming.length === 0) return "stopped";
    return running.length + coming.length < wanted ? "unhealthy" : null;
  }
  const problem = problemOf();
  const upState = running.length > 0 ? "running" : coming.length > 0 ? "created" : "exited";
  return {
    state: problem === "crash-loop" ? "restarting" : upState,
    problem,
    startedAt: running.length > 0 ? new Date(Math.max(...running.map(timeOf))).toISOString() : null,
    exitCode: null,
    restarts: failed.length,
    healthcheck: null,
    ports: (service.Endpoint?.Ports ?? []).flatMap(({ Protocol, TargetPort, PublishedPort }) =>
      PublishedPort ? { ip: null, external: PublishedPort, internal: TargetPort, protocol: Protocol } : [],
    ),
    tasks: { running: running.length, wanted },
  };
}
