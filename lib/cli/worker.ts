import { openData } from "@/lib/server/startup";
import { runWorker } from "@/lib/worker/worker";
import { registerLocalEngine } from "./first-host";
import { shutdownSignal } from "./signals";

export async function work(): Promise<never> {
  const shutdown = shutdownSignal();
  await openData();
  // The worker may be the only process that has the socket.
  await registerLocalEngine();
  await runWorker(shutdown);
  process.exit(0);
}
