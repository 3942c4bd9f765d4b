import type { Transaction } from "@/lib/server/database/client";
import { Prisma, type Run } from "@/lib/server/database/generated/client";
import { walk } from "@/lib/server/database/walk";
import { readFull } from "@/lib/server/storage/blobs";
import type { ManifestEntry } from "./manifest";

/** A list of 5,000 files is most of a megabyte. */
const LISTS_AT_ONCE = 40;

async function* listHashes(from: Transaction): AsyncGenerator<string[]> {
  const uploads = walk((last: Readonly<{ id: string; manifestHash: string }> | undefined, take) =>
    from.upload.findMany({
      where: { purged: false, id: { gt: last?.id } },
      select: { id: true, manifestHash: true },
      orderBy: { id: "asc" },
      take,
    }),
  );
  for await (const rows of uploads) yield rows.map(({ manifestHash }) => manifestHash);
  const runs = walk((last: Pick<Run, "id" | "modules"> | undefined, take) =>
    from.run.findMany({
      where: { modules: { not: Prisma.DbNull }, id: { gt: last?.id } },
      select: { id: true, modules: true },
      orderBy: { id: "asc" },
      take,
    }),
  );
  for await (const rows of runs) yield rows.flatMap(({ modules }) => modules?.filesHash ?? []);
}

/** The hash of every list of files that an upload or a run has, and of every file in those. Workspaces share blobs. */
export async function* blobsOfFiles(from: Transaction): AsyncGenerator<string[]> {
  const seen = new Set<string>();
  for await (const hashes of listHashes(from)) {
    const fresh = hashes.filter((hash) => !seen.has(hash) && seen.add(hash));
    yield fresh;
    for (let start = 0; start < fresh.length; start += LISTS_AT_ONCE)
      for (const list of await readFull(fresh.slice(start, start + LISTS_AT_ONCE), from))
        yield (JSON.parse(String(list)) as ManifestEntry[]).map(({ hash }) => hash);
  }
}
