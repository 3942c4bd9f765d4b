import { openData } from "@/lib/server/startup";
import { giveWay } from "@/lib/worker/processes";
import { runWorker } from "@/lib/worker/worker";
import { registerLocalEngine } from "./first-host";
import { shutdownSignal } from "./signals";

/** When the processor is short, pages get three times the share of a worker and the processes that it starts. */
const DASHBOARD_LEAD = 5;

export async function work(): Promise<never> {
  const shutdown = shutdownSignal();
  await openData();
  // The worker may be the only process that has the socket.
  await registerLocalEngine();
  giveWay(process.pid, DASHBOARD_LEAD);
  await runWorker(shutdown);
  process.exit(0);
}
