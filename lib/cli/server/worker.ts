import { openData } from "@/lib/server/startup";
import { runWorker } from "@/lib/worker/worker";
import { shutdownSignal } from "./signals";

export async function work(): Promise<never> {
  const shutdown = shutdownSignal();
  await openData();
  await runWorker(shutdown);
  process.exit(0);
}
