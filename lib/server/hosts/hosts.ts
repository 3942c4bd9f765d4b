import type { Probe } from "@/lib/jobs/hosts";
import { listed } from "@/lib/review/findings/detector";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Host, Prisma, Workspace } from "@/lib/server/database/generated/client";
import { editSetting, loadUnchanged, type Setting, versionOf } from "@/lib/server/editing";
import { refuse } from "@/lib/server/errors";
import { followAnew } from "@/lib/server/health/following";
import { passHoldingsOn } from "@/lib/server/ownership/holdings";
import { ask } from "@/lib/server/queue/questions";
import { outdatePlans } from "@/lib/server/runs/status";
import { sealJson } from "@/lib/server/storage/vault";
import { credentialsOf } from "./connections";
import { listFootprints, refuseStranding } from "./footprints";
import { credentialsFrom, type HostForm } from "./form";
import { listLogins, type LoginListing } from "./logins";
import { guestsLosing } from "./stranding";
import { adoptHostless } from "./workspace-host";

type Admin = Grant<"server.settings">;

const users = { workspaces: { orderBy: { name: "asc" } }, guests: { orderBy: { name: "asc" } } } as const;
type HostInUse = Prisma.HostGetPayload<{ include: typeof users }>;
type Named = Pick<Workspace, "name">;

const MOST_NAMED = 15;

/** A listing says which credentials there are, and never what they are. */
export type HostListing = Readonly<{
  id: string;
  name: string;
  address: string;
  aliases: readonly string[];
  usesTls: boolean;
  hasSshKey: boolean;
  fingerprint: string | null;
  logins: readonly LoginListing[];
  guests: readonly string[];
  version: string;
}>;

/** What decides which engine is reached, and as whom. Keys are too long to guess, so it may cover their text. */
function connectionVersion(host: Host): string {
  const { tls, sshKey } = credentialsOf(host);
  return versionOf([host.address, host.fingerprint, tls, sshKey]);
}

function toListing(host: Host & Readonly<{ guests: readonly Named[] }>): HostListing {
  const { id, name, address, aliases, fingerprint } = host;
  const { tls, sshKey } = credentialsOf(host);
  const guests = host.guests.map(({ name }) => name);
  return {
    id,
    name,
    address,
    aliases,
    fingerprint,
    guests,
    usesTls: !!tls,
    hasSshKey: !!sshKey,
    logins: listLogins(host),
    version: versionOf([name, aliases, guests, connectionVersion(host)]),
  };
}

const hostOf = (id: string): Setting<HostInUse> => ({
  what: "This host",
  load: async (tx) =>
    (await tx.host.findUnique({ where: { id }, include: users })) ?? refuse("outdated", "That host has been removed."),
  version: (host) => toListing(host).version,
});

export const hasHost = async (): Promise<boolean> => (await db().host.count()) > 0;

export async function listHosts(_grant: Admin | Grant<"workspace.settings">): Promise<HostListing[]> {
  const guests = { ...users.guests, select: { name: true } };
  return (await db().host.findMany({ include: { guests }, orderBy: { createdAt: "asc" } })).map(toListing);
}

/** The first few workspaces whose own host it is, and how many more there are. */
export async function tenantsOf(_grant: Admin, hostId: string): Promise<Readonly<{ names: string[]; more: number }>> {
  const where = { hostId };
  const first = await db().workspace.findMany({
    where,
    select: { name: true },
    orderBy: { sortName: "asc" },
    take: MOST_NAMED,
  });
  const more = first.length < MOST_NAMED ? 0 : (await db().workspace.count({ where })) - first.length;
  return { names: first.map(({ name }) => name), more };
}

/** What would be stranded if these guests lost the host, or with none given if every workspace did. */
export async function footprintsOn(_grant: Admin, id: string, guests?: readonly string[]): Promise<string[]> {
  if (!guests) return listFootprints(id);
  const named = await db().workspace.findMany({
    where: { name: { in: [...guests] } },
    select: { name: true, hostId: true },
  });
  return listFootprints(
    id,
    named.flatMap(({ name, hostId }) => (hostId === id ? [] : name)),
  );
}

const usersOf = ({ workspaces, guests }: HostInUse): Workspace[] => [
  ...new Map([...workspaces, ...guests].map((workspace) => [workspace.id, workspace])).values(),
];

/** A new name, alias or guest changes nothing that a plan which has been made goes by. */
function affectedBy(before: HostInUse, after: HostInUse): Workspace[] {
  const lostAlias = before.aliases.some((alias) => !after.aliases.includes(alias));
  if (lostAlias || connectionVersion(before) !== connectionVersion(after)) return usersOf(before);
  const staying = new Set(usersOf(after).map(({ id }) => id));
  return usersOf(before).filter(({ id }) => !staying.has(id));
}

/** A plan was approved for the host as it was, and an apply must find it the same if it has to be settled. */
async function outdateUsers(tx: Transaction, { name }: HostInUse, workspaces: readonly Workspace[]): Promise<void> {
  for (const workspace of workspaces) {
    if (workspace.applyingRunId)
      refuse("conflict", `${workspace.name} is applying a run. Change ${name} when that has ended.`);
    await outdatePlans(tx, workspace.id, `the host ${name} changed`);
  }
}

type Columns = Pick<HostInUse, "name" | "address" | "aliases" | "sealedCredentials">;

/** What to store for a form, once it is checked. */
async function readForm(
  tx: Transaction,
  form: HostForm,
  old?: HostInUse,
): Promise<{ data: Columns; guests: { id: string }[] }> {
  const { name, address, aliases } = form;
  for (const other of await tx.host.findMany({ where: { id: { not: old?.id } } })) {
    if (other.name === name) refuse("conflict", `There is already a host named ${name}.`);
    const shared = [address, ...aliases].find((one) => [other.address, ...other.aliases].includes(one));
    if (shared) refuse("conflict", `${shared} already means the host ${other.name}.`);
  }
  const credentials = credentialsFrom(form, old ? credentialsOf(old) : { logins: [] });
  if (address.startsWith("ssh://") && !credentials.sshKey) refuse("invalid", "An ssh:// host needs a private key.");
  if (!credentials.tls?.cert !== !credentials.tls?.key)
    refuse("invalid", "A client certificate and its key go together.");

  const guests = await tx.workspace.findMany({ where: { name: { in: form.guests } }, select: { id: true } });
  if (guests.length < new Set(form.guests).size)
    refuse("outdated", "One of these workspaces has been renamed, so nothing was saved.");
  return { data: { name, address, aliases, sealedCredentials: sealJson(credentials) }, guests };
}

const detailOf = ({ name, address, aliases, guests }: HostForm): string =>
  JSON.stringify({ name, address, aliases, guests });

function addHost(grant: Admin, form: HostForm): Promise<void> {
  return transaction(async (tx) => {
    const { data, guests } = await readForm(tx, form);
    const host = await tx.host.create({ data: { ...data, guests: { connect: guests } } });
    await adoptHostless(tx, host.id);
    await followAnew(tx, host.id);
    await audit(tx, grant, "host.add", detailOf(form));
  });
}

/** Adds a host, or with an id changes one. */
export async function saveHost(grant: Admin, form: HostForm): Promise<void> {
  const { id } = form;
  if (!id) return addHost(grant, form);
  const losing = guestsLosing(toListing(await hostOf(id).load(db())), form);
  const stranded = form.acceptsStranding ? [] : await footprintsOn(grant, id, losing);
  await editSetting(grant, hostOf(id), {
    async write(tx, old) {
      const { data, guests } = await readForm(tx, form, old);
      refuseStranding(stranded);
      const fingerprint = old.address === form.address ? undefined : null;
      await tx.host.update({ where: { id }, data: { ...data, guests: { set: guests }, fingerprint } });
    },
    async onChange(tx, before, after) {
      await outdateUsers(tx, before, affectedBy(before, after));
      if (connectionVersion(before) !== connectionVersion(after)) await followAnew(tx, id);
      await audit(tx, grant, "host.change", detailOf(form));
    },
  });
}

export async function removeHost(
  grant: Admin,
  { id, acceptsStranding }: Readonly<{ id: string; acceptsStranding: boolean }>,
): Promise<void> {
  const stranded = acceptsStranding ? [] : await footprintsOn(grant, id);
  await transaction(async (tx) => {
    const host = await loadUnchanged(tx, grant, hostOf(id));
    if (host.workspaces.length > 0)
      refuse(
        "conflict",
        `It is the host of ${listed(host.workspaces.map(({ name }) => name))}. Give them another first.`,
      );
    refuseStranding(stranded);
    await outdateUsers(tx, host, host.guests);
    await passHoldingsOn(tx, host);
    await tx.host.delete({ where: { id } });
    await audit(tx, grant, "host.remove", host.name);
  });
}

export async function probeHost(_grant: Admin, id: string): Promise<Probe> {
  return ask("probe", (await hostOf(id).load(db())).id, id);
}

export async function confirmHostKey(
  grant: Admin,
  { id, fingerprint }: Readonly<{ id: string; fingerprint: string }>,
): Promise<void> {
  await editSetting(grant, hostOf(id), {
    write: (tx) => tx.host.update({ where: { id }, data: { fingerprint } }),
    async onChange(tx, host) {
      await outdateUsers(tx, host, usersOf(host));
      await followAnew(tx, id);
      await audit(tx, grant, "host.confirm-key", `${host.name}: ${fingerprint}`);
    },
  });
}
