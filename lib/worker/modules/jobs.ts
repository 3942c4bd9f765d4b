import { LRUCache } from "lru-cache";
import type { RunInputs } from "@/lib/jobs/inputs";
import type { Job } from "@/lib/jobs/job";
import { underLease } from "@/lib/server/queue/leases";
import { stageFiles, storeManifest } from "@/lib/server/uploads/manifest";
import type { HeldLease } from "@/lib/worker/held-lease";
import { loadJob } from "@/lib/worker/jobs";
import type { Download } from "./downloader";
import { type Finder, type Installed, installModules } from "./install";

/** New run asks again at each edit. No plan reads these. */
const recentDownloads = new LRUCache<string, Download>({
  ttl: 60_000,
  maxSize: 64 * 2 ** 20,
  sizeCalculation: ({ files }) =>
    [...files].reduce((sum, [path, { content }]) => sum + path.length + content.length, 1),
});

/** The run records them before it is planned, so that an error inside a module can show its lines. */
export async function installForRun(held: HeldLease, finder: Finder, job: Job, kill: AbortSignal): Promise<Installed> {
  const installed = await installModules(finder, job, { kill });
  if (!installed.modules) return installed;
  const { files, fetched } = installed.modules;
  await held.persist(async () => {
    const entries = await stageFiles(held.lease.run.workspaceId, files);
    await underLease(held.lease, async (tx, { id, workspaceId }) => {
      const filesHash = await storeManifest(tx, workspaceId, entries);
      await tx.run.update({ where: { id }, data: { modules: { ...job.modules, filesHash, fetched } } });
    });
  });
  return installed;
}

/** If today's modules cannot be had, those of the draft's base run will do, as a destroy needs no others. */
export async function installForDraft(finder: Finder, { modules, ...inputs }: RunInputs): Promise<Installed> {
  const install = async (given: RunInputs): Promise<Installed> =>
    installModules(finder, (await loadJob(given)).job, { cache: recentDownloads });
  const fresh = await install(inputs);
  return modules && fresh.diagnostics.length > 0 ? install({ ...inputs, modules }) : fresh;
}
