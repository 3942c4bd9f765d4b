// A project's workspaces side by side. A reader gets only those that they may see, and what differs among those.
import { groupBy } from "@/lib/collections/maps";
import type { RunningImage } from "@/lib/providers/docker/image/tags";
import type { VariableView } from "@/lib/review/variables";
import { authorize, type Grant, visibleTo } from "@/lib/server/access/authorize";
import { allows } from "@/lib/server/access/permissions";
import { db } from "@/lib/server/database/client";
import type { Run, Workspace } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { type ContainerHealth, type HealthSummary, workspaceHealth } from "@/lib/server/health/health";
import { byKey, findLastApplied } from "@/lib/server/history/versions";
import { type Live, readLive } from "@/lib/server/overview/live";
import type { RunLink } from "@/lib/server/runs/lineage";
import { type Contents, contentsOf, differingFiles } from "./files";
import { previousOf, projectsVisibleTo } from "./membership";
import { offerPromotion, type PromotionOffer } from "./promotion";

export type Column = Readonly<{
  name: string;
  health: HealthSummary;
  live?: Live;
  /** A promotion to this workspace that has not ended. */
  promotion?: RunLink;
  /** Set if the reader may plan in the next workspace. */
  next?: Readonly<{ name: string; offer: PromotionOffer }>;
}>;

/** The instances of one resource that run one image. `worst` stands for their health. */
export type Running = Readonly<{ image: string | null; digest?: string; count: number; worst: ContainerHealth }>;

/** `cells` has one for each column. Workspaces in which nothing is applied yet do not make a row differ. */
export type Row<Cell> = Readonly<{ key: string; cells: readonly Cell[]; differs: boolean }>;

export type Comparison = Readonly<{
  name: string;
  promotedNames: readonly string[];
  columns: readonly Column[];
  services: readonly Row<readonly Running[]>[];
  /** Those that differ or are promoted. A secret is never compared. */
  variables: readonly Row<Pick<VariableView, "type" | "masked" | "text"> | undefined>[];
  /** Those that differ. Cells with the same number have the same content. */
  files: readonly Row<number | undefined>[];
}>;

type Side = Readonly<{ column: Column; services: Map<string, Running[]>; applied?: Run; contents?: Contents }>;

/** Workspaces often differ in how many instances they have, so a service is a resource's block. */
const blockOf = (address: string): string => address.replace(/\[(\d+|"(\\.|[^"\\])*")\]/g, "");

async function servicesOf({ id }: Workspace, containers: readonly ContainerHealth[]): Promise<Side["services"]> {
  const records = await db().resourceRevision.findMany({
    where: { workspaceId: id, untilSerial: null, key: { contains: "docker_" } },
    select: { key: true, image: true },
  });
  const [atKey, byName] = [new Map<string, RunningImage>(), new Map<string, RunningImage>()];
  for (const { key, image } of records) {
    if (image) atKey.set(key, image);
    if (image && /(^|\.)docker_image\./.test(key)) byName.set(image.name, image);
  }
  function digestOf({ address, image }: ContainerHealth): string | undefined {
    const found = atKey.get(address) ?? (image ? byName.get(image) : undefined);
    return found?.digest ?? found?.id;
  }
  const running = (all: readonly ContainerHealth[]): Running[] =>
    Array.from(groupBy(all, (one) => `${one.image} ${digestOf(one)}`).values(), (alike) => ({
      image: alike[0].image,
      digest: digestOf(alike[0]),
      count: alike.length,
      worst: alike.find(({ problem }) => problem) ?? alike.find(({ state }) => state !== "running") ?? alike[0],
    }));
  const blocks = groupBy(containers, ({ address }) => blockOf(address));
  return new Map(Array.from(blocks, ([block, all]) => [block, running(all)]));
}

async function readSide({ actor }: Grant<"server.read">, workspace: Workspace, next?: Workspace): Promise<Side> {
  const { id, name } = workspace;
  const { status, containers } = await workspaceHealth(await authorize(actor, "workspace.read", { workspace: name }));
  const there = next && (await authorize(actor, "workspace.read", { workspace: next.name }));
  const mayPromote = there && allows(there.role, "workspace.plan") && (await previousOf(db(), next))?.id === id;
  const promotion = await db().run.findFirst({
    where: {
      workspaceId: id,
      kind: "promotion",
      planOnly: false,
      status: { in: ["queued", "planning", "planned", "applying"] },
    },
    select: { id: true, number: true },
    orderBy: { number: "desc" },
  });
  const last = await findLastApplied(workspace);
  const applied = last?.options.mode === "destroy" ? undefined : last;
  const upload = applied && (await db().upload.findUniqueOrThrow({ where: { id: applied.uploadId } }));
  return {
    column: {
      name,
      health: { status, containers: containers.length, problems: containers.filter(({ problem }) => problem).length },
      live: (await readLive([workspace])).get(id),
      promotion: promotion ?? undefined,
      next: mayPromote ? { name: next.name, offer: await offerPromotion(actor, next) } : undefined,
    },
    services: await servicesOf(workspace, containers),
    applied,
    contents: upload && (await contentsOf(db(), { ...applied, upload })),
  };
}

/** `look` is equal for cells that are the same. */
function rowsOf<Cell>(
  sides: readonly Side[],
  cellsOf: (side: Side) => ReadonlyMap<string, Cell>,
  look: (cell: Cell | undefined, row: readonly (Cell | undefined)[]) => unknown,
): Row<Cell | undefined>[] {
  const columns = sides.map(cellsOf);
  const keys = new Set(columns.flatMap((cells) => [...cells.keys()]));
  return Array.from(keys, (key) => {
    const cells = columns.map((column) => column.get(key));
    const looks = cells.flatMap((cell, index) => (sides[index].applied ? [look(cell, cells)] : []));
    return { key, cells, differs: new Set(looks).size > 1 };
  }).sort(byKey);
}

function serviceRows(sides: readonly Side[]): Comparison["services"] {
  const rows = rowsOf(
    sides,
    ({ services }) => services,
    (cell, row) => {
      const hasDigests = row.every((other) => !other || other.every(({ digest }) => digest));
      const images = cell?.map(({ image, digest }) => `${image} ${hasDigests && digest}`);
      return images && String([...new Set(images)].sort());
    },
  );
  return rows.map((row) => ({ ...row, cells: row.cells.map((cell) => cell ?? []) }));
}

function variableRows(sides: readonly Side[], promotedNames: readonly string[]): Comparison["variables"] {
  const rows = rowsOf(
    sides,
    ({ applied }) =>
      new Map(applied?.variableOrigins.map(({ name, type, masked, text }) => [name, { type, masked, text }])),
    (cell, row) => cell && (row.some((other) => other?.masked) || (cell.text ?? null)),
  );
  return rows.filter(({ key, differs }) => differs || promotedNames.includes(key));
}

function fileRows(sides: readonly Side[]): Comparison["files"] {
  const all = sides.flatMap(({ contents }) => contents ?? []);
  const keys = new Set(all.slice(1).flatMap((contents, index) => differingFiles(all[index], contents)));
  return Array.from(keys, (key) => {
    const hashes = sides.map(({ contents }) => contents?.files.get(key) ?? contents?.modules.get(key));
    const variants = [...new Set(hashes.filter(Boolean))];
    return {
      key,
      cells: hashes.map((hash) => (hash === undefined ? undefined : variants.indexOf(hash))),
      differs: true,
    };
  }).sort(byKey);
}

export async function compareProject(grant: Grant<"server.read">, id: string): Promise<Comparison> {
  const { name, promotedNames, workspaces } =
    (await db().project.findFirst({
      where: { id, ...projectsVisibleTo(grant.actor) },
      include: { workspaces: { where: { ...visibleTo(grant.actor), archived: false }, orderBy: { position: "asc" } } },
    })) ?? refuse("not-found", "There is no such project.");
  const sides: Side[] = [];
  for (const [index, workspace] of workspaces.entries())
    sides.push(await readSide(grant, workspace, workspaces.at(index + 1)));
  return {
    name,
    promotedNames,
    columns: sides.map(({ column }) => column),
    services: serviceRows(sides),
    variables: variableRows(sides, promotedNames),
    files: fileRows(sides),
  };
}
