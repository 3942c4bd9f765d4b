import { groupBy } from "@/lib/collections/maps";
import { searchFacts } from "@/lib/review/search-facts";
import { field, textOf } from "@/lib/secrets/redacted";
import { db } from "@/lib/server/database/client";
import type { ResourceRevision } from "@/lib/server/database/generated/client";
import { readViews } from "./contents";

/** `id` is the image that the name stood for, where that is known. */
export type UsedImage = Readonly<{ name: string; id?: string }>;

/** With no `before`, the containers are new. */
export type ImageChange = Readonly<{ before?: UsedImage; after: UsedImage; containers: readonly string[] }>;

const isSame = (one: UsedImage, other: UsedImage): boolean =>
  one.name === other.name && (!one.id || !other.id || one.id === other.id);

/** By serial: the images that these versions gave to containers and services. An image that is a secret is left out. */
export async function imageChanges(workspaceId: string, serials: number[]): Promise<Map<number, ImageChange[]>> {
  if (serials.length === 0) return new Map();
  const workloads = await db().resourceRevision.findMany({
    where: {
      workspaceId,
      AND: [
        { OR: [{ fromSerial: { in: serials } }, { untilSerial: { in: serials } }] },
        { OR: ["docker_container ", "docker_service "].map((startsWith) => ({ objectId: { startsWith } })) },
      ],
    },
    orderBy: { key: "asc" },
  });
  if (workloads.length === 0) return new Map();
  const images = await db().resourceRevision.findMany({
    where: {
      workspaceId,
      key: { contains: "docker_image." },
      fromSerial: { lte: Math.max(...serials) },
      OR: [{ untilSerial: null }, { untilSerial: { gte: Math.min(...serials) } }],
    },
  });
  const views = await readViews([...workloads, ...images]);

  /** A container often has only its image's id, which a `docker_image` of the same version names. */
  function usedAt(serial: number, revisions: readonly ResourceRevision[]) {
    const held = images.filter(
      ({ fromSerial, untilSerial }) => fromSerial <= serial && serial < (untilSerial ?? Infinity),
    );
    const records = [...revisions, ...held].map(({ recordHash }) => views.get(recordHash)!);
    const facts = searchFacts(records);
    return revisions.map((revision, index) => {
      const fact = (wanted: string): string | undefined => facts[index].find(({ label }) => label === wanted)?.text;
      const [name, written] = [fact("image"), textOf(field(records[index].attributes, "image"))];
      const id = written?.startsWith("sha256:") ? written : revision.image?.id;
      return { ...revision, container: fact("name") ?? revision.key, used: name ? { name, id } : undefined };
    });
  }

  const begun = groupBy(workloads, ({ fromSerial }) => fromSerial);
  const ended = groupBy(workloads, ({ untilSerial }) => untilSerial);
  function changesAt(serial: number): ImageChange[] {
    const earlier = new Map(usedAt(serial - 1, ended.get(serial) ?? []).map(({ key, used }) => [key, used]));
    const changes = usedAt(serial, begun.get(serial) ?? []).flatMap(({ key, movedFrom, container, used: after }) => {
      const before = earlier.get(movedFrom ?? key);
      // A deposed container is an old one under a new key.
      return !after || key.endsWith(")") || (before && isSame(before, after)) ? [] : { before, after, container };
    });
    const alike = groupBy(changes, ({ before, after }) => `${before?.name} ${after.name}`);
    return Array.from(alike.values(), (all) => ({
      before: all[0].before,
      after: all[0].after,
      containers: all.map(({ container }) => container),
    })).sort((one, other) => +!one.before - +!other.before);
  }
  return new Map(serials.map((serial) => [serial, changesAt(serial)]));
}
