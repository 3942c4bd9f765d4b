export type Problem = "unhealthy" | "crash-loop" | "stopped" | "out-of-memory" | "missing";

/** A port that is published. A service's has no `ip`. */
export type PublishedPort = Readonly<{ ip: string | null; external: number; internal: number; protocol: string }>;

/** How a container or a Swarm service was when it was last inspected. */
export type Health = Readonly<{
  /** It is `restarting` for as long as a crash loop lasts, even between two crashes. */
  state: "running" | "restarting" | "paused" | "exited" | "created" | "missing";
  problem: Problem | null;
  startedAt: string | null;
  exitCode: number | null;
  /** By its restart policy, since someone last started it. For a service, the failed tasks that Swarm still lists. */
  restarts: number;
  healthcheck: "starting" | "healthy" | "unhealthy" | null;
  ports: readonly PublishedPort[];
  tasks: Readonly<{ running: number; wanted: number }> | null;
  /** When its crashes stop counting as a problem, unless there is another. In milliseconds, on the engine's clock. */
  settlesAt?: number;
}>;

/** What its record asks of it: to keep running, to run until it is done, or nothing. */
export type Duty = "serve" | "job" | "none";

/** What crashed is well again once it has run for this long, or for twice as long as it last did. */
export const QUIET_MS = 30_000;

/** Crashes that are further apart than this are no loop. */
export const LOOP_MS = 5 * 60_000;

export const missing = (duty: Duty): Health => ({
  state: "missing",
  problem: duty === "serve" ? "missing" : null,
  startedAt: null,
  exitCode: null,
  restarts: 0,
  healthcheck: null,
  ports: [],
  tasks: null,
});
