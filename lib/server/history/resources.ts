import { groupBy } from "@/lib/collections/maps";
import type { BlockChange } from "@/lib/review/diff/changes";
import { graphOfRecords, unchangedRecords } from "@/lib/review/diff/compare";
import { type DiffRow, listValue } from "@/lib/review/diff/rows";
import { type GraphNode, isResource, keepNodes } from "@/lib/review/graph/graph";
import type { Grant } from "@/lib/server/access/authorize";
import { containerIdOf } from "@/lib/server/containers/live";
import { db } from "@/lib/server/database/client";
import type { Source } from "./configured";
import { declaredGraph, readViews } from "./contents";
import { secretNames } from "./reveal";
import { movedOnFrom } from "./timeline";
import { byKey, configurationOf, readResources } from "./versions";

type Reader = Grant<"workspace.read">;

export type AddressListing = Readonly<{ key: string; block: string; mark?: "tainted" | "gone" }>;

export type VersionContents = Readonly<{
  addresses: readonly AddressListing[];
  graph: readonly GraphNode[];
  named: readonly BlockChange[];
}>;

/** A block, by one of its instances. */
export type Neighbour = Readonly<{ block: string; key: string; count: number }>;

export type ResourceDetails = Readonly<{
  mode: "managed" | "data";
  tainted: boolean;
  attributes: readonly DiffRow[];
  /** The attributes that hold a secret. */
  secrets: readonly string[];
  /** Set if the version does not have it any more. The rest is then as it last was. */
  gone?: Readonly<{ serial: number; movedTo?: string }>;
  isContainer: boolean;
  isVolume: boolean;
  source?: Source & Readonly<{ ofRun: string }>;
  needs: readonly Neighbour[];
  neededBy: readonly Neighbour[];
}>;

export async function versionContents(grant: Reader, serial: number): Promise<VersionContents> {
  const resources = await readResources(grant, serial);
  return {
    addresses: resources
      .map(({ key, block, tainted }): AddressListing => ({ key, block, ...(tainted && { mark: "tainted" }) }))
      .sort(byKey),
    graph: graphOfRecords(await declaredGraph(grant.workspace.id, serial), resources),
    named: unchangedRecords(resources).sort(byKey),
  };
}

/** The addresses that state has lost, other than by a move. */
export async function goneAddresses({ workspace }: Reader): Promise<AddressListing[]> {
  const rows = await db().address.findMany({
    where: { workspaceId: workspace.id, goneAt: { not: null }, movedTo: null },
    select: { key: true },
  });
  return rows.map(({ key }): AddressListing => ({ key, block: "", mark: "gone" })).sort(byKey);
}

function neighboursOf(
  block: string,
  { addresses, graph }: VersionContents,
): Pick<ResourceDetails, "needs" | "neededBy"> {
  const nodes = keepNodes(graph, isResource);
  const instances = groupBy(addresses, ({ block }) => block);
  const neighbour = (id: string): Neighbour => ({
    block: id,
    key: instances.get(id)![0].key,
    count: instances.get(id)!.length,
  });
  return {
    needs: nodes.find(({ id }) => id === block)?.needs.map(neighbour) ?? [],
    neededBy: nodes.filter(({ needs }) => needs.includes(block)).map(({ id }) => neighbour(id)),
  };
}

/** `contents` are those of version `serial`. Undefined for an address that no version up to that one had. */
export async function describeResource(
  grant: Reader,
  serial: number,
  contents: VersionContents,
  key: string,
): Promise<ResourceDetails | undefined> {
  const workspaceId = grant.workspace.id;
  const revision = await db().resourceRevision.findFirst({
    where: { workspaceId, key, fromSerial: { lte: serial } },
    orderBy: { fromSerial: "desc" },
  });
  if (!revision) return undefined;
  const [{ block, mode, tainted, attributes }] = (await readViews([revision])).values();
  const { untilSerial } = revision;
  const gone =
    untilSerial && untilSerial <= serial
      ? { serial: untilSerial, movedTo: (await movedOnFrom(revision))?.key }
      : undefined;

  const held = gone ? revision.fromSerial : serial;
  const around = gone ? await versionContents(grant, held) : contents;
  const location = around.graph.find(({ id }) => id === block)?.location;
  const run = location && (await configurationOf(workspaceId, held));
  return {
    mode,
    tainted,
    gone,
    attributes: listValue(attributes),
    secrets: secretNames("entries" in attributes ? attributes.entries : []),
    isContainer: containerIdOf(revision.objectId) !== undefined,
    isVolume: revision.objectId === "docker_volume",
    source: run && { uploadId: run.uploadId, modules: run.modules, ofRun: run.id, location },
    ...neighboursOf(block, around),
  };
}
