import { decodeState } from "@/lib/jobs/state";
import { type DiffRow, listValue } from "@/lib/review/diff/rows";
import type { ResourceView } from "@/lib/review/resources";
import type { Redacted } from "@/lib/secrets/redacted";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction } from "@/lib/server/database/client";
import type { Run, StateVersion, Workspace } from "@/lib/server/database/generated/client";
import { withWholeLogs } from "@/lib/server/erasing/long-logs";
import { refuse } from "@/lib/server/errors";
import { plansEverything } from "@/lib/server/gate/authors";
import { abridgeRows } from "@/lib/server/large-values/abridge";
import { sourceOf } from "@/lib/server/large-values/places";
import { type Page, pageQuery } from "@/lib/server/paging";
import { runKinds } from "@/lib/server/runs/kinds";
import { runListing, type RunListing, toRunListing } from "@/lib/server/runs/listing";
import { readRedacted } from "@/lib/server/storage/blobs";
import { writeStateFile } from "@/lib/state/file";
import { heldBy, readState } from "./store";

type Reader = Grant<"workspace.read" | "run.read">;

const counts = { resourceCount: true, added: true, changed: true, removed: true } as const;

export type VersionListing = Readonly<
  Pick<StateVersion, "serial" | keyof typeof counts> & { createdAt: string; run: RunListing }
>;

async function findVersions(
  { workspace }: Reader,
  serials: number[] | undefined,
  page?: Page,
): Promise<VersionListing[]> {
  const versions = await db().stateVersion.findMany({
    where: { workspaceId: workspace.id, serial: serials && { in: serials } },
    select: { ...counts, serial: true, createdAt: true, run: { include: runListing } },
    orderBy: { serial: "desc" },
    ...pageQuery(page),
  });
  return versions.map((row) => ({ ...row, createdAt: row.createdAt.toISOString(), run: toRunListing(row.run) }));
}

export const listVersions = (grant: Reader, page: Page): Promise<VersionListing[]> =>
  findVersions(grant, undefined, page);

/** By serial. */
export const describeVersions = async (grant: Reader, serials: number[]): Promise<Map<number, VersionListing>> =>
  new Map((await findVersions(grant, serials)).map((version) => [version.serial, version]));

/** Serial 0 is the empty state that every workspace starts with. */
export async function findVersion(workspaceId: string, serial: number): Promise<StateVersion | null> {
  const version = await db().stateVersion.findUnique({ where: { workspaceId_serial: { workspaceId, serial } } });
  return version || serial === 0 ? version : refuse("not-found", `There is no state version ${serial}.`);
}

/** Such a run leaves a state that its own files need not describe. */
export const changesOnlyState = ({ kind, options }: Pick<Run, "kind" | "options">): boolean =>
  runKinds[kind].editsState || options.mode === "refresh-only";

/**
 * The run whose files and variables a version stands for. That is the one that wrote it, unless it changed only state:
 * files that match such a version plan no changes, so they never write one of their own. A version that an undo left,
 * or a run that kept to state, stands for what the one before it did.
 */
export async function configurationOf(workspaceId: string, serial: number): Promise<Run> {
  const writer =
    (await db()
      .stateVersion.findUnique({ where: { workspaceId_serial: { workspaceId, serial } } })
      .run()) ?? refuse("not-found", `There is no state version ${serial}.`);
  const goesBack = writer.undo || writer.options.keepsToState;
  if (!changesOnlyState(writer) && !goesBack) return writer;

  const next = await db().stateVersion.findFirst({
    where: { workspaceId, serial: { gt: serial } },
    select: { run: { select: { revision: true } } },
    orderBy: { serial: "asc" },
  });
  const revision = { gt: writer.revision ?? 0, lte: next?.run.revision ?? undefined };
  const unchanged = await db().run.findMany({
    where: { workspaceId, status: "unchanged", revision },
    select: { id: true, options: true },
    orderBy: { number: "desc" },
  });
  const match = unchanged.find(({ options }) => plansEverything(options));
  if (match) return db().run.findUniqueOrThrow({ where: { id: match.id } });
  const before =
    goesBack &&
    (await db().stateVersion.findFirst({
      where: { workspaceId, serial: { lt: serial } },
      orderBy: { serial: "desc" },
    }));
  return before ? configurationOf(workspaceId, before.serial) : writer;
}

/** The run whose files and variables are the workspace's configuration. */
export const findLastApplied = async ({ id, serial }: Workspace): Promise<Run | undefined> =>
  serial > 0 ? configurationOf(id, serial) : undefined;

export const lastApplied = async (workspace: Workspace): Promise<Run> =>
  (await findLastApplied(workspace)) ?? refuse("conflict", "Nothing has been applied in this workspace yet.");

export async function readOutputs(
  { workspace }: Reader,
  serial = workspace.serial,
): Promise<readonly (readonly [string, Redacted])[]> {
  const version = await findVersion(workspace.id, serial);
  const [outputs] = await readRedacted<Redacted>(version ? [version.outputsHash] : []);
  return outputs && "entries" in outputs ? outputs.entries : [];
}

export const wholeOutputRows = async (grant: Reader, serial?: number): Promise<DiffRow[]> =>
  (await readOutputs(grant, serial)).flatMap(([name, value]) => listValue(value, name));

/** For a page. */
export const outputRows = async (grant: Reader, serial = grant.workspace.serial): Promise<DiffRow[]> =>
  abridgeRows(await wholeOutputRows(grant, serial), sourceOf(grant, { in: "outputs", serial }));

export async function readResources({ workspace }: Reader, serial: number): Promise<ResourceView[]> {
  await findVersion(workspace.id, serial);
  const revisions = await db().resourceRevision.findMany({ where: heldBy(workspace.id, serial) });
  return readRedacted(revisions.map(({ recordHash }) => recordHash));
}

const inAddressOrder = new Intl.Collator("en", { numeric: true });

export const byKey = (a: Readonly<{ key: string }>, b: Readonly<{ key: string }>): number =>
  inAddressOrder.compare(a.key, b.key);

/** Besides `revealSecret`, the one way that secrets leave the server. */
export async function downloadState(grant: Grant<"workspace.download-state">, serial: number): Promise<string> {
  await findVersion(grant.workspace.id, serial);
  await transaction((tx) => audit(tx, grant, "state.download", `serial ${serial}`));
  return withWholeLogs(writeStateFile(decodeState(await readState(grant.workspace, serial))));
}
