import type { IncomingMessage, ServerResponse } from "node:http";
import { collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Grant } from "./access/authorize";
import { db } from "./database/client";
import { RunStatus } from "./database/generated/client";
import { countContainers, countHosts, countWorkspaces, type Tally } from "./health/counts";
import { healthStatuses, problems } from "./health/health";
import { reachabilities } from "./health/hosts";
import { log } from "./log";
import type { JobFilter } from "./queue/leases";
import { liveWorkers } from "./queue/workers";
import { settings } from "./settings";
import { singleton } from "./singleton";

const waitingRuns = (): JobFilter => ({
  kind: "run",
  OR: [{ leaseId: null }, { updatedAt: { lt: new Date(Date.now() - settings().leaseMs) } }],
});

/** These gauges come from the database, so every web process gives the same. No label names a workspace or a person. */
function addSharedGauges(registry: Registry): void {
  const gauge = (name: string, help: string, read: () => Promise<number>): Gauge =>
    new Gauge({
      name: `plandock_${name}`,
      help,
      registers: [registry],
      async collect() {
        this.set(await read());
      },
    });
  gauge("workers", "Workers that are running", async () => (await liveWorkers()).count);
  gauge("worker_slots", "Runs that the workers can have in hand at once", async () => (await liveWorkers()).slots);
  gauge("waiting_runs", "Runs that wait for a worker", () => db().queuedJob.count({ where: waitingRuns() }));
  gauge("longest_wait_seconds", "How long the oldest of those has waited", async () => {
    const { _min } = await db().queuedJob.aggregate({ where: waitingRuns(), _min: { updatedAt: true } });
    return _min.updatedAt ? (Date.now() - _min.updatedAt.getTime()) / 1000 : 0;
  });
  gauge("waiting_notifications", "Notifications that are yet to be delivered", () =>
    db().queuedJob.count({ where: { kind: "delivery" } }),
  );
  const gaugeBy = (
    name: string,
    help: string,
    label: string,
    all: readonly string[],
    read: () => Promise<Tally>,
  ): Gauge =>
    new Gauge({
      name: `plandock_${name}`,
      help,
      labelNames: [label],
      registers: [registry],
      async collect() {
        const counts = await read();
        for (const value of all) this.set({ [label]: value }, counts.get(value) ?? 0);
      },
    });
  gaugeBy("runs", "Runs, by status", "status", Object.values(RunStatus), async () => {
    const groups = await db().run.groupBy({ by: ["status"], _count: true });
    return new Map(groups.map(({ status, _count }) => [status, _count]));
  });
  gaugeBy("workspaces", "Workspaces, by health", "status", healthStatuses, countWorkspaces);
  gaugeBy(
    "containers",
    "Managed containers and Swarm services, by problem",
    "problem",
    ["none", ...problems],
    countContainers,
  );
  gaugeBy("hosts", "Hosts, by whether they answer", "reachability", reachabilities, countHosts);
}

const metrics = singleton("metrics", () => {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  addSharedGauges(registry);
  const requests = new Histogram({
    name: "plandock_http_request_duration_seconds",
    help: "Time to answer a request, event streams aside",
    labelNames: ["kind", "status"],
    registers: [registry],
  });
  return { registry, requests };
});

export function observeRequest({ method, url = "" }: IncomingMessage, response: ServerResponse): void {
  const stop = metrics().requests.startTimer();
  // A query can hold a one-time link's token.
  const [path] = url.split("?");
  response.on("finish", () => {
    if (String(response.getHeader("Content-Type")).startsWith("text/event-stream")) return;
    const kind = path.startsWith("/api/") ? "api" : path.startsWith("/_next/") ? "asset" : "page";
    const status = response.statusCode;
    const ms = Math.round(stop({ kind, status }) * 1000);
    log()[status >= 500 ? "warn" : "debug"]({ method, path, status, ms }, "Answered a request");
  });
}

export async function readMetrics(_grant: Grant<"server.read">): Promise<{ text: string; contentType: string }> {
  const { registry } = metrics();
  return { text: await registry.metrics(), contentType: registry.contentType };
}
