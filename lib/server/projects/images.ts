import { parseAddress } from "@/lib/config/addresses/address";
import type { Promotion } from "@/lib/jobs/operation";
import { IMAGE_PATHS } from "@/lib/review/images/needs";
import { field, type Redacted, textOf } from "@/lib/secrets/redacted";
import { db } from "@/lib/server/database/client";
import type { Workspace } from "@/lib/server/database/generated/client";
import { readViews } from "@/lib/server/history/contents";
import { heldBy } from "@/lib/server/history/store";

const partOf = (value: Redacted | undefined, step: string | number): Redacted | undefined =>
  typeof step === "string" ? value && field(value, step) : value && "items" in value ? value.items[step] : undefined;

/** What each resource runs now. Only a tag has a recorded image, as a name with a digest says it all. */
export async function imagesOf({ id, serial }: Workspace): Promise<Promotion["images"]> {
  const revisions = await db().resourceRevision.findMany({
    where: { ...heldBy(id, serial), key: { contains: "docker_" } },
    orderBy: { key: "asc" },
  });
  const views = await readViews(revisions.filter(({ image }) => !image));
  return revisions.flatMap(({ key, image, recordHash }) => {
    if (image) return { ...image, key };
    const { block, attributes } = views.get(recordHash)!;
    const { type, mode } = parseAddress(block);
    const path = mode === "data" ? undefined : IMAGE_PATHS.get(type);
    const name = path && textOf(path.reduce<Redacted | undefined>(partOf, attributes));
    const digest = name?.split("@").at(1);
    return name && digest ? { key, name, id: digest, digest } : [];
  });
}
