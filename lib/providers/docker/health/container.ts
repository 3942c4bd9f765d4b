import type { ContainerInspectInfo } from "dockerode";
import { type Duty, type Health, LOOP_MS, missing, type Problem, type PublishedPort, QUIET_MS } from "./health";

type Context = Readonly<{
  duty: Duty;
  /** The same container's, from the last look. */
  before: Health | null;
  /** An `oom` event has come since then. Docker clears its own flag when it restarts the container. */
  ranOutOfMemory: boolean;
  /** On the engine's clock. */
  now: number;
}>;

type Crash = Readonly<{ problem: Problem; settlesAt: number }>;

/** How long it ran before its last crash. Zero if that is not known, as after several crashes between two looks. */
function lastLifeMs({ State, RestartCount }: ContainerInspectInfo, before: Health | null): number {
  if (State.Restarting) return Date.parse(State.FinishedAt) - Date.parse(State.StartedAt);
  if (!before?.startedAt || RestartCount - before.restarts > 1) return 0;
  return Math.max(0, Date.parse(State.FinishedAt) - Date.parse(before.startedAt));
}

/** For a container that its restart policy keeps up. One crash is no loop, but one for lack of memory is a problem. */
function lastCrash(info: ContainerInspectInfo, { before, ranOutOfMemory, now }: Context): Crash | undefined {
  const { State, RestartCount } = info;
  if (RestartCount === 0) return undefined;
  const known =
    before?.problem && before.settlesAt ? { problem: before.problem, settlesAt: before.settlesAt } : undefined;
  if (!State.Restarting && before?.startedAt === isoTime(State.StartedAt)) return known;

  const life = lastLifeMs(info, before);
  const isLoop = RestartCount > 1 && life < LOOP_MS;
  const isSameCrash = before?.restarts === RestartCount;
  const wasKilled =
    ranOutOfMemory || (State.Restarting ? State.OOMKilled : isSameCrash && known?.problem === "out-of-memory");
  if (!isLoop && !wasKilled) return undefined;
  const runsSince = State.Restarting ? now : Date.parse(State.StartedAt);
  return {
    problem: wasKilled ? "out-of-memory" : "crash-loop",
    settlesAt: runsSince + Math.max(QUIET_MS, isLoop ? 2 * life : 0),
  };
}

/** Docker gives the year 1 for what has not happened. */
const isoTime = (time: string): string | null => (Date.parse(time) > 0 ? new Date(time).toISOString() : null);

const portsOf = ({ NetworkSettings }: ContainerInspectInfo): PublishedPort[] =>
  Object.entries(NetworkSettings.Ports ?? {}).flatMap(([inner, bindings]) => {
    const [internal, protocol] = inner.split("/");
    return (bindings ?? []).map(({ HostIp, HostPort }) => ({
      ip: HostIp || "0.0.0.0",
      external: Number(HostPort),
      internal: Number(internal),
      protocol,
    }));
  });

function conditionOf(info: ContainerInspectInfo, context: Context): Pick<Health, "state" | "problem" | "settlesAt"> {
  const { State } = info;
  const serves = context.duty === "serve";
  if (!State.Running && !State.Restarting) {
    const problem = State.OOMKilled ? "out-of-memory" : "stopped";
    return { state: State.Status === "created" ? "created" : "exited", problem: serves ? problem : null };
  }
  if (State.Paused) return { state: "paused", problem: serves ? "stopped" : null };
  // A job with a restart policy may be meant to run again and again. Docker gives its exit code only between two runs.
  const isRepeating = !serves && (State.Restarting ? State.ExitCode === 0 : !context.before?.settlesAt);
  const crash = isRepeating ? undefined : lastCrash(info, context);
  if (crash && crash.settlesAt > context.now) return { state: "restarting", ...crash };
  // Docker also calls a container unhealthy while it waits to be restarted.
  if (State.Restarting) return { state: "restarting", problem: null };
  return { state: "running", problem: State.Health?.Status === "unhealthy" ? "unhealthy" : null };
}

export function containerHealth(info: ContainerInspectInfo | undefined, context: Context): Health {
  if (!info) return missing(context.duty);
  const { State, RestartCount } = info;
  const condition = conditionOf(info, context);
  const startedAt = isoTime(State.StartedAt);
  return {
    ...condition,
    problem: context.duty === "none" ? null : condition.problem,
    startedAt,
    exitCode: startedAt && (State.Restarting || !State.Running) ? State.ExitCode : null,
    restarts: RestartCount,
    // Podman reports an empty status where there is no healthcheck.
    healthcheck: (condition.state === "running" && (State.Health?.Status as Health["healthcheck"])) || null,
    ports: portsOf(info),
    tasks: null,
  };
}
