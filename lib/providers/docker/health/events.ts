import { createInterface } from "node:readline";
import { finished } from "node:stream/promises";
import type { DockerClient } from "@/lib/providers/docker/connection/client";

/** The engine is asked to end each stream after this long, so one that it does not end has gone silent. */
const WINDOW_MS = 15_000;
const LATE_MS = 10_000;
const EARLY_MS = 3000;

/** Without a list, each healthcheck would bring three events. `died` and `remove` are Podman's words. */
const ACTIONS = ["start", "die", "died", "oom", "pause", "unpause", "health_status", "destroy", "remove"];

export type ContainerEvent = Readonly<{ id: string; action: string }>;

/**
 * Passes on the containers' events of one window of time, which begins at `since` on the engine's clock. Gives the start
 * of the next, or undefined if events may have been missed: the engine has restarted, or a clock has jumped.
 */
export async function followEvents(
  docker: DockerClient,
  since: number,
  onEvent: (event: ContainerEvent) => void,
): Promise<number | undefined> {
  const [until, askedAt] = [since + WINDOW_MS, performance.now()];
  const filters = JSON.stringify({ type: ["container"], event: ACTIONS });
  await docker.call(
    "read the engine's events",
    async (api) => {
      const stream = await api.getEvents({ since: since / 1000, until: until / 1000, filters });
      const ended = finished(stream);
      async function read(): Promise<void> {
        for await (const line of createInterface({ input: stream })) {
          const { Actor, Action } = JSON.parse(line);
          onEvent({ id: Actor.ID, action: Action });
        }
      }
      await Promise.all([ended, read()]);
    },
    (WINDOW_MS + LATE_MS) / 1000,
  );
  return performance.now() - askedAt > WINDOW_MS - EARLY_MS ? until : undefined;
}
