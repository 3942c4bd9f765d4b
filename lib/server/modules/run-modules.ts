import type { FetchedModule, RunModules } from "@/lib/jobs/modules";
import type { Grant } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { Prisma, type Run, type Upload } from "@/lib/server/database/generated/client";

/** `was` is what the last apply had at that address, if that was something else. */
export type ModuleView = FetchedModule & Readonly<{ was?: FetchedModule }>;

/** For a run that plans an earlier one's modules, and fetches only what those lack. */
export const keptModules = (run: Run | null | undefined): RunModules | undefined =>
  run?.modules ? { ...run.modules, keptFromRun: run.modules.keptFromRun ?? run.number } : undefined;

/** An upload has no modules of its own. These are the last that were fetched for it, its forebears or its workspace. */
export async function lastModulesOf({
  id,
  parentId,
  originalId,
  workspaceId,
}: Upload): Promise<RunModules | undefined> {
  for (const uploadId of [id, parentId, originalId, undefined].filter((one) => one !== null)) {
    const run = await db().run.findFirst({
      where: { workspaceId, uploadId, modules: { not: Prisma.DbNull } },
      orderBy: { number: "desc" },
      select: { modules: true },
    });
    if (run) return run.modules!;
  }
}

export function viewModules({ modules }: Run, lastApplied: Run | null): ModuleView[] {
  const before = new Map(lastApplied?.modules?.fetched.map((one) => [one.address, one]));
  return (modules?.fetched ?? []).map((now) => {
    const was = before.get(now.address);
    const differs = was && (["version", "commit", "checksum"] as const).some((key) => was[key] !== now[key]);
    return differs ? { ...now, was } : now;
  });
}

export async function modulesOfRun(
  { workspace }: Grant<"workspace.read">,
  uploadId: string,
  id?: string,
): Promise<RunModules | null | undefined> {
  return id ? (await db().run.findUnique({ where: { id, uploadId, workspaceId: workspace.id } }))?.modules : undefined;
}
