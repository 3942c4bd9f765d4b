import type { Grant } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { Prisma, type Run, type Upload } from "@/lib/server/database/generated/client";
import { readManifest } from "@/lib/server/uploads/manifest";
import { findUpload } from "@/lib/server/uploads/uploads";
import { runKinds } from "./kinds";
import type { RunLink } from "./lineage";

export type FileChange = "added" | "changed" | "removed";

export type RunFiles = Readonly<{
  uploadId: string;
  /** The folder that was planned. The upload's top one is ".". */
  root: string;
  files: readonly Readonly<{ path: string; change?: FileChange }>[];
  /** What they are compared with. */
  lastApplied?: RunLink & Readonly<{ uploadId: string }>;
}>;

/** For an external plan, the last one that was approved or had nothing to change. */
export const lastAppliedBefore = ({ workspaceId, number, kind }: Run): Promise<(Run & { upload: Upload }) | null> =>
  db().run.findFirst({
    where: {
      workspaceId,
      number: { lt: number },
      upload: { purged: false },
      ...(runKinds[kind].appliedHere
        ? { version: { isNot: null }, undo: { equals: Prisma.DbNull } }
        : { kind, status: { in: ["approved", "unchanged"] } }),
    },
    orderBy: { number: "desc" },
    include: { upload: true },
  });

const hashesOf = async (upload: Upload): Promise<Map<string, string>> =>
  new Map((await readManifest(upload)).map(({ path, hash, link }) => [path, link ? `link to ${link}` : hash]));

export async function describeFiles(grant: Grant<"run.read">): Promise<RunFiles> {
  const applied = await lastAppliedBefore(grant.run);
  const now = await hashesOf(await findUpload(grant, grant.run.uploadId));
  const earlier = applied && (await hashesOf(applied.upload));
  // An external plan may come without its configuration.
  const then = earlier?.size && now.size ? earlier : now;
  function changeOf(path: string): FileChange | undefined {
    if (now.get(path) === then.get(path)) return undefined;
    return !then.has(path) ? "added" : now.has(path) ? "changed" : "removed";
  }
  return {
    uploadId: grant.run.uploadId,
    root: grant.run.root,
    files: Array.from(new Set([...now.keys(), ...then.keys()]), (path) => ({ path, change: changeOf(path) })),
    lastApplied:
      applied && then !== now ? { id: applied.id, number: applied.number, uploadId: applied.uploadId } : undefined,
  };
}
