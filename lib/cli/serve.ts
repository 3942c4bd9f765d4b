import { fork } from "node:child_process";
import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isCrossSite, secureRequest } from "@/lib/server/access/headers";
import { firstAdminLink } from "@/lib/server/accounts/password-links";
import { refuse } from "@/lib/server/errors";
import { hasHost } from "@/lib/server/hosts/hosts";
import { log } from "@/lib/server/log";
import { observeRequest } from "@/lib/server/metrics";
import { settings } from "@/lib/server/settings";
import { openData } from "@/lib/server/startup";
import { registerLocalEngine } from "./first-host";
import { shutdownSignal } from "./signals";

const CROSS_SITE = JSON.stringify({
  error: { code: "forbidden", message: "This request came from another site, or a proxy has changed its Host header." },
});
const RESTART_DELAY_MS = 1000;
const DRAIN_MS = 1000;
/** Longer than a proxy keeps an idle connection, so that we never close one as it is being reused. */
const KEEP_ALIVE_MS = 130_000;

async function listen(server: Server, host: string, port: number): Promise<number> {
  try {
    await once(server.listen(port, host), "listening");
    return (server.address() as AddressInfo).port;
  } catch (error) {
    return refuse(
      "conflict",
      `Cannot listen on ${host}, port ${port} (${(error as NodeJS.ErrnoException).code}). Choose another with --port or --host.`,
    );
  }
}

/** Resolves once the last worker has finished what it had in flight. */
async function keepWorkerRunning(server: Server, shutdown: AbortSignal): Promise<void> {
  while (!shutdown.aborted) {
    const worker = fork(join(settings().home, "bin/plandock.js"), ["worker"], { execArgv: [] });
    const stop = (): boolean => worker.kill("SIGTERM");
    // The worker would find a new run by itself, a tenth of a second later.
    const nudge: RequestListener = ({ method }, response) =>
      method === "POST" && response.once("finish", () => worker.send("look for work", () => {}));
    shutdown.addEventListener("abort", stop);
    server.on("request", nudge);
    const [code, signal] = await once(worker, "exit");
    shutdown.removeEventListener("abort", stop);
    server.off("request", nudge);
    if (shutdown.aborted) return;
    log().error({ code, signal }, "The worker stopped. Starting another");
    await sleep(RESTART_DELAY_MS);
  }
}

type Options = Readonly<{ host: string; port: number; worker: boolean }>;

export async function serve({ host, port: wantedPort, worker }: Options): Promise<never> {
  const dev = process.env.NODE_ENV === "development";
  Object.assign(process.env, { NODE_ENV: dev ? "development" : "production", NEXT_TELEMETRY_DISABLED: "1" });
  await openData();
  if (worker) await registerLocalEngine();

  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });
  const port = await listen(server, host, wantedPort);
  const hostName = ["0.0.0.0", "::"].includes(host) ? "localhost" : isIPv6(host) ? `[${host}]` : host;
  process.env.PLANDOCK_URL ||= `http://${hostName}:${port}`;

  const { url, data, databaseUrl, notice, trustedProxies } = settings();
  const shutdown = shutdownSignal();
  const stopped = Promise.all([once(shutdown, "abort"), worker && keepWorkerRunning(server, shutdown)]);
  const ready = import("next").then(async ({ default: next }) => {
    // Next takes over a server's upgrade requests, for hot reloading, and drops the rest, such as an offer of HTTP/2.
    const httpServer = dev ? server : createServer();
    const app = next({ dev, dir: settings().home, hostname: host, port, httpServer, webpack: true });
    await app.prepare();
    return app.getRequestHandler();
  });
  server.on("request", (request, response) => {
    observeRequest(request, response);
    secureRequest(request, response, { dev, trustedProxies });
    if (isCrossSite(request)) response.writeHead(403, { "Content-Type": "application/json" }).end(CROSS_SITE);
    else void ready.then((handle) => handle(request, response));
  });
  await ready;

  console.log(`Plandock is at ${url}, with its data in ${databaseUrl ? "PostgreSQL" : data}.`);
  if (notice) console.log(notice);
  else if (worker && !(await hasHost()))
    console.log("No Docker host was found. First plans work, but applying needs one: add it under Settings.");
  const link = await firstAdminLink();
  if (link) console.log(`\nOpen this link to make the first admin's account. It works once:\n\n  ${link}\n`);

  await stopped;
  // Requests in flight get a moment to end. An event stream never would.
  await Promise.race([once(server.close(), "close"), sleep(DRAIN_MS)]);
  process.exit(0);
}
