import { type BlockLines, blocksIn } from "@/lib/review/diff/blocks";
import type { Source } from "@/lib/secrets/source/masking";
import type { Grant } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { Prisma, type Run, type Upload } from "@/lib/server/database/generated/client";
import { refuseIfPruned } from "@/lib/server/retention/pruned";
import { entriesOf } from "@/lib/server/uploads/manifest";
import { readSource } from "@/lib/server/uploads/sources";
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

/** A file as its reader may see it. */
export type FileVersion = Source & Readonly<{ blocks: readonly BlockLines[] }>;

/** Only a file that was changed or removed has a `before`, and all but a removed one an `after`. */
export type RunFile = Readonly<{ before?: FileVersion; after?: FileVersion }>;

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

const hashesOf = async ({ uploadId, modules, prunedAt }: Run): Promise<Map<string, string>> =>
  new Map(
    Array.from(prunedAt ? [] : await entriesOf(uploadId, modules), ([path, { hash, link }]) => [
      path,
      link ? `link to ${link}` : hash,
    ]),
  );

/** Each path's hash in the run's files, and in those that they are compared with. */
export async function fileHashes(
  grant: Grant<"run.read" | "run.comment">,
): Promise<Readonly<Record<"now" | "then", ReadonlyMap<string, string>>> & Pick<RunFiles, "lastApplied">> {
  const applied = await lastAppliedBefore(grant.run);
  const now = await hashesOf(grant.run);
  const then = applied && (await hashesOf(applied));
  // An external plan may come without its configuration.
  if (!then?.size || !now.size) return { now, then: now };
  return { now, then, lastApplied: { id: applied!.id, number: applied!.number, uploadId: applied!.uploadId } };
}

function changeOf(then?: string, now?: string): FileChange | undefined {
  if (then === now) return undefined;
  return !then ? "added" : now ? "changed" : "removed";
}

export async function describeFiles(grant: Grant<"run.read">): Promise<RunFiles> {
  const { now, then, lastApplied } = await fileHashes(grant);
  const paths = new Set([...now.keys(), ...then.keys()]);
  return {
    uploadId: grant.run.uploadId,
    root: grant.run.root,
    files: Array.from(paths, (path) => ({ path, change: changeOf(then.get(path), now.get(path)) })),
    lastApplied,
  };
}

export async function readRunFile(grant: Grant<"run.read">, path: string): Promise<RunFile> {
  refuseIfPruned(grant.run);
  const { now, then, lastApplied } = await fileHashes(grant);
  const change = changeOf(then.get(path), now.get(path));
  async function read({ uploadId, modules }: Run): Promise<FileVersion> {
    const source = await readSource(grant, uploadId, path, modules);
    return { ...source, blocks: "text" in source ? blocksIn(path, source.text) : [] };
  }
  return {
    before:
      lastApplied && change && change !== "added"
        ? await read(await db().run.findUniqueOrThrow({ where: { id: lastApplied.id } }))
        : undefined,
    after: change === "removed" ? undefined : await read(grant.run),
  };
}
