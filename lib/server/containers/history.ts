import type { Grant } from "@/lib/server/access/authorize";
import { type ContainerMoment, healthMoments, merge, restartMoments } from "@/lib/server/history/moments";
import { resourceTimeline, type TimelineEntry } from "@/lib/server/history/timeline";
import { type Page, PAGE_SIZE } from "@/lib/server/paging";

type Listed = Readonly<{ id: string; at: Date; entry: TimelineEntry | ContainerMoment }>;

/** A container's versions, restarts and changes of health, newest first. */
export async function containerTimeline(
  grant: Grant<"workspace.read">,
  { key, page }: Readonly<{ key: string; page: Page }>,
): Promise<{ entries: Listed["entry"][]; hasMore: boolean }> {
  const { id: workspaceId, serial } = grant.workspace;
  const take = page * PAGE_SIZE + 1;
  const versions: Listed[] = [];
  for (let [next, hasMore] = [1, true]; hasMore && versions.length < take; next++) {
    const found = await resourceTimeline(grant, { key, serial, page: next });
    for (const entry of found.entries)
      versions.push({ id: entry.version.run.id, at: new Date(entry.version.createdAt), entry });
    hasMore = found.hasMore;
  }
  const moments = await Promise.all([healthMoments, restartMoments].map((read) => read(workspaceId, take, key)));
  const all = merge([...moments.map((list) => list.map((entry): Listed => ({ ...entry, entry }))), versions]);
  return {
    entries: all.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(({ entry }) => entry),
    hasMore: all.length >= take,
  };
}
