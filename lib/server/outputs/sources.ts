import type { SharedOutputs } from "@/lib/jobs/shared-outputs";
import { decodeState } from "@/lib/jobs/state";
import { db, type Transaction } from "@/lib/server/database/client";
import type { Workspace } from "@/lib/server/database/generated/client";
import { readFull } from "@/lib/server/storage/blobs";
import { placeKey, placeNamed } from "@/lib/state/places";
import { encodeValue } from "@/lib/values/encoding";
import { containsConcealed } from "@/lib/values/flags";
import { stringifyJson } from "@/lib/values/json";

/** One version of a workspace's outputs, as one share lets them be seen. */
export type Edition = Readonly<{ sourceId: string; serial: number; includesSensitive: boolean }>;

type Visible = Readonly<{ outputs: Map<string, string>; withheld: string[] }>;

/** An output counts as sensitive if any part of it is concealed, whatever `nonsensitive` says. */
export async function visibleOutputs(
  tx: Transaction,
  { sourceId, serial, includesSensitive }: Edition,
): Promise<Visible> {
  const version = await tx.stateVersion.findUnique({
    where: { workspaceId_serial: { workspaceId: sourceId, serial } },
  });
  const [outputs] = await readFull(version ? [version.outputsHash] : [], tx);
  const visible: Visible = { outputs: new Map(), withheld: [] };
  for (const [name, value] of decodeState({ lineage: "", serial, records: [], outputs }).outputs) {
    if (includesSensitive || !containsConcealed(value)) visible.outputs.set(name, stringifyJson(encodeValue(value)));
    else visible.withheld.push(name);
  }
  return visible;
}

/** The outputs that differ between two editions. With `names`, only those count. */
export async function changedOutputs(
  tx: Transaction,
  from: Edition,
  to: Edition,
  names?: readonly string[] | null,
): Promise<string[]> {
  if (from.serial === to.serial && from.includesSensitive === to.includesSensitive) return [];
  const [before, after] = [(await visibleOutputs(tx, from)).outputs, (await visibleOutputs(tx, to)).outputs];
  return (names ?? [...new Set([...before.keys(), ...after.keys()])]).filter(
    (name) => before.get(name) !== after.get(name),
  );
}

/** What the reader would get today. Undefined if the source shares nothing with it. */
export async function currentEdition(
  tx: Transaction,
  sourceId: string,
  readerId: string,
): Promise<Edition | undefined> {
  const share = await tx.outputShare.findUnique({
    where: { sourceId_readerId: { sourceId, readerId } },
    include: { source: { select: { serial: true } } },
  });
  return share ? { sourceId, serial: share.source.serial, includesSensitive: share.includesSensitive } : undefined;
}

/** All that a workspace's jobs may read of other workspaces. */
export async function outputsSharedWith(reader: Workspace): Promise<SharedOutputs> {
  const shares = await db().outputShare.findMany({
    where: { readerId: reader.id },
    include: { source: { include: { aliases: true } } },
  });
  const sources = [];
  for (const { source, sourceId, includesSensitive } of shares) {
    const { id, name, serial } = source;
    const visible = await visibleOutputs(db(), { sourceId, serial, includesSensitive });
    sources.push({
      id,
      name,
      serial,
      includesSensitive,
      aliases: source.aliases.map(({ place }) => place),
      ...visible,
    });
  }
  const own = await db().stateAlias.findMany({ where: { workspaceId: reader.id } });
  return { sources, ownPlaces: [placeKey(placeNamed(reader.name)), ...own.map(({ place }) => place)] };
}
