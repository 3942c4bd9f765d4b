import { z } from "zod";
import { groupBy } from "@/lib/collections/maps";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { type Transaction } from "@/lib/server/database/client";
import type { OutputShare } from "@/lib/server/database/generated/client";
import { editSetting, type Saved, type Setting, versionOf } from "@/lib/server/editing";
import { Refusal } from "@/lib/server/errors";
import { outdateReader } from "./readers";

type Admin = Grant<"workspace.settings">;

export const readerSchema = z.object({ readerId: z.string().min(1, "Choose a workspace.").max(100) });
export const shareSchema = readerSchema.extend({ includesSensitive: z.boolean() });

export const shareVersion = (share: OutputShare | null): string =>
  versionOf(share && [share.sourceId, share.readerId, share.includesSensitive]);

const shareSetting = (sourceId: string, readerId: string): Setting<OutputShare | null> => ({
  what: "The sharing with that workspace",
  load: (tx) => tx.outputShare.findUnique({ where: { sourceId_readerId: { sourceId, readerId } } }),
  version: shareVersion,
});

async function nameOf(tx: Transaction, id: string): Promise<string> {
  const workspace = await tx.workspace.findUnique({ where: { id } });
  if (!workspace) throw new Refusal("invalid", "There is no such workspace.", "readerId");
  return workspace.name;
}

/** The shortest way by which outputs pass from one workspace to another, with both ends. */
async function wayBetween(tx: Transaction, from: string, to: string): Promise<string[] | undefined> {
  const shares = groupBy(await tx.outputShare.findMany(), ({ sourceId }) => sourceId);
  const ways = new Map([[from, [from]]]);
  for (const [id, way] of ways)
    for (const { readerId } of shares.get(id) ?? []) if (!ways.has(readerId)) ways.set(readerId, [...way, readerId]);
  return ways.get(to);
}

/** A workspace reads only what is shared with it, so with no circle here, no plans can set each other off for ever. */
async function refuseCircle(tx: Transaction, sourceId: string, readerId: string): Promise<void> {
  const way = await wayBetween(tx, readerId, sourceId);
  if (!way) return;
  const names = [];
  for (const id of [sourceId, ...way]) names.push(await nameOf(tx, id));
  const message = `Outputs would go round in a circle: ${names.join(" → ")}. Stop one of the other shares first.`;
  throw new Refusal(
    "conflict",
    sourceId === readerId ? "A workspace cannot read its own outputs." : message,
    "readerId",
  );
}

export function shareOutputs(
  grant: Admin,
  { readerId, includesSensitive }: z.output<typeof shareSchema>,
): Promise<Saved> {
  const key = { sourceId: grant.workspace.id, readerId };
  return editSetting(grant, shareSetting(key.sourceId, readerId), {
    async write(tx) {
      await nameOf(tx, readerId);
      await refuseCircle(tx, key.sourceId, readerId);
      await tx.outputShare.upsert({
        where: { sourceId_readerId: key },
        create: { ...key, includesSensitive },
        update: { includesSensitive },
      });
    },
    async onChange(tx) {
      await outdateReader(tx, key.sourceId, readerId);
      const extent = includesSensitive ? "sensitive ones too" : "but not sensitive ones";
      await audit(tx, grant, "outputs.share", `${await nameOf(tx, readerId)}, ${extent}`);
    },
  });
}

export function stopSharing(grant: Admin, { readerId }: z.output<typeof readerSchema>): Promise<Saved> {
  const sourceId = grant.workspace.id;
  return editSetting(grant, shareSetting(sourceId, readerId), {
    write: (tx) => tx.outputShare.deleteMany({ where: { sourceId, readerId } }),
    async onChange(tx) {
      await outdateReader(tx, sourceId, readerId);
      await audit(tx, grant, "outputs.stop-sharing", await nameOf(tx, readerId));
    },
  });
}
