import { z } from "zod";
import { canonicalSource } from "@/lib/config/addresses/provider-source";
import { isSigned, type PinnedPlugin, type Release } from "@/lib/jobs/plugins";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Plugin, Workspace } from "@/lib/server/database/generated/client";
import { editSetting, loadUnchanged, type Setting, versionOf } from "@/lib/server/editing";
import { refuse } from "@/lib/server/errors";
import { ask } from "@/lib/server/queue/questions";
import { outdatePlans } from "@/lib/server/runs/status";

type Admin = Grant<"server.settings">;

/** AWS's package is a download of well over 100 MB. */
const FETCH_PATIENCE_MS = 10 * 60_000;

/** `version` is the release's, and `usersVersion` that of its settings form. */
export type PluginListing = Release &
  Readonly<{ id: string; checksum: string; isSigned: boolean; workspaces: readonly string[]; usersVersion: string }>;

type PluginInUse = Plugin & Readonly<{ workspaces: readonly Workspace[] }>;

export const usersSchema = z.object({ workspaces: z.array(z.string()).max(500).default([]) });

export const newPluginSchema = usersSchema.extend({
  source: z
    .string()
    .trim()
    .max(300)
    .regex(
      /^(\w[\w.-]*(:\d+)?\/)?[\w-]+\/[\w-]+$/,
      "Write the address as a configuration's source does, such as hashicorp/aws.",
    )
    .transform(canonicalSource),
  version: z
    .string()
    .trim()
    .max(100)
    .regex(/^v?\d+\.\d+\.\d+(-[\w.-]+)?$/, "Give one exact version, such as 4.3.0.")
    .transform((version) => version.replace(/^v/, "")),
});

const nameOf = ({ source, version }: Release): string => `${source} ${version}`;
const namesOf = (workspaces: readonly Workspace[]): string[] => workspaces.map(({ name }) => name).sort();

const usersVersion = (workspaces: readonly Workspace[]): string =>
  versionOf(workspaces.map(({ id, name }) => [id, name]).sort());

const usersOf = (id: string): Setting<PluginInUse> => ({
  what: "Who may use this plugin",
  load: async (tx) =>
    (await tx.plugin.findUnique({ where: { id }, include: { workspaces: true } })) ??
    refuse("not-found", "There is no such plugin."),
  version: ({ workspaces }) => usersVersion(workspaces),
});

const byVersion = new Intl.Collator("en", { numeric: true });
/** A release comes before its own prereleases. */
const ranked = ({ version }: Release): string => (version.includes("-") ? version : `${version}-zzz`);
const newestFirst = (a: Release, b: Release): number =>
  a.source.localeCompare(b.source) || byVersion.compare(ranked(b), ranked(a));

export async function listPlugins(_grant: Admin): Promise<PluginListing[]> {
  const plugins = await db().plugin.findMany({ include: { workspaces: true } });
  return plugins.sort(newestFirst).map(({ id, source, version, hashes, workspaces }) => ({
    id,
    source,
    version,
    checksum: hashes[0],
    isSigned: isSigned(hashes),
    workspaces: namesOf(workspaces),
    usersVersion: usersVersion(workspaces),
  }));
}

export async function usablePlugins({ id }: Workspace): Promise<PinnedPlugin[]> {
  const select = { source: true, version: true, hashes: true };
  return (await db().plugin.findMany({ where: { workspaces: { some: { id } } }, select })).sort(newestFirst);
}

/** A plan was approved with the plugins and the environment as they were, and an apply that is cut off is settled with them. */
export async function outdatePluginPlans(tx: Transaction, workspaceId: string, what: string): Promise<void> {
  const { name, applyingRunId } = await tx.workspace.findUniqueOrThrow({ where: { id: workspaceId } });
  if (applyingRunId) refuse("conflict", `${name} is applying a run. Make this change when that has ended.`);
  await outdatePlans(tx, workspaceId, what);
}

/** The workspaces with these names may now use the plugin, and no others. */
async function setUsers(tx: Transaction, plugin: PluginInUse, names: readonly string[]): Promise<void> {
  const wanted = await tx.workspace.findMany({ where: { name: { in: [...names] } }, select: { id: true } });
  if (wanted.length < new Set(names).size)
    refuse("outdated", "One of these workspaces has been renamed, so nothing was saved.");

  const [before, after] = [plugin.workspaces, wanted].map((list) => new Set(list.map(({ id }) => id)));
  for (const workspaceId of new Set([...before, ...after])) {
    if (before.has(workspaceId) === after.has(workspaceId)) continue;
    const what = `the workspace ${after.has(workspaceId) ? "was given" : "lost"} the plugin ${nameOf(plugin)}`;
    await outdatePluginPlans(tx, workspaceId, what);
  }
  await tx.plugin.update({ where: { id: plugin.id }, data: { workspaces: { set: wanted } } });
}

async function refuseIfAdded(tx: Transaction, release: Release): Promise<void> {
  if (await tx.plugin.findUnique({ where: { source_version: release } }))
    refuse("conflict", `${nameOf(release)} has been added already.`);
}

/** A worker fetches and verifies it, and what that finds is pinned. */
export async function addPlugin(
  grant: Admin,
  { workspaces, ...release }: z.output<typeof newPluginSchema>,
): Promise<void> {
  await refuseIfAdded(db(), release);
  const { hashes, ...provenance } = await ask("plugin", release, "plugins", FETCH_PATIENCE_MS);
  await transaction(async (tx) => {
    await refuseIfAdded(tx, release);
    const plugin = await tx.plugin.create({ data: { ...release, hashes } });
    await setUsers(tx, { ...plugin, workspaces: [] }, workspaces);
    const detail = { ...release, checksum: hashes[0], ...provenance, workspaces };
    await audit(tx, grant, "plugin.add", JSON.stringify(detail));
  });
}

export async function setPluginUsers(
  grant: Admin,
  { id, workspaces }: Readonly<{ id: string; workspaces: readonly string[] }>,
): Promise<void> {
  await editSetting(grant, usersOf(id), {
    write: (tx, plugin) => setUsers(tx, plugin, workspaces),
    onChange: (tx, plugin) =>
      audit(tx, grant, "plugin.workspaces", `${nameOf(plugin)}: ${workspaces.join(", ") || "none"}`),
  });
}

export function removePlugin(grant: Admin, id: string): Promise<void> {
  return transaction(async (tx) => {
    const plugin = await loadUnchanged(tx, grant, usersOf(id));
    await setUsers(tx, plugin, []);
    await tx.plugin.delete({ where: { id } });
    await audit(tx, grant, "plugin.remove", nameOf(plugin));
  });
}
