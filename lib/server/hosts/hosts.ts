import type { RegistryLogin } from "@/lib/providers/docker/access";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit";
import { db, type Transaction, transaction } from "@/lib/server/database/client";
import type { Prisma } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { ask } from "@/lib/server/questions";
import { outdatePlans } from "@/lib/server/runs/status";
import { sealJson } from "@/lib/server/vault";
import { credentialsOf, type Probe } from "./connections";
import { credentialsFrom, type HostForm } from "./form";

type Admin = Grant<"server.settings">;

const users = { workspaces: true, guests: true } as const;
type HostInUse = Prisma.HostGetPayload<{ include: typeof users }>;

/** It says which credentials there are, and never what they are. */
export type HostListing = Readonly<{
  id: string;
  name: string;
  address: string;
  aliases: readonly string[];
  usesTls: boolean;
  hasSshKey: boolean;
  fingerprint: string | null;
  logins: readonly Omit<RegistryLogin, "password">[];
  workspaces: readonly string[];
  guests: readonly string[];
}>;

export const hasHost = async (): Promise<boolean> => (await db().host.count()) > 0;

export async function listHosts(_grant: Admin | Grant<"workspace.settings">): Promise<HostListing[]> {
  return (await db().host.findMany({ include: users, orderBy: { createdAt: "asc" } })).map((host) => {
    const { id, name, address, aliases, fingerprint } = host;
    const { tls, sshKey, logins } = credentialsOf(host);
    const [workspaces, guests] = [host.workspaces, host.guests].map((list) => list.map(({ name }) => name));
    return {
      id,
      name,
      address,
      aliases,
      fingerprint,
      workspaces,
      guests,
      usesTls: !!tls,
      hasSshKey: !!sshKey,
      logins: logins.map(({ password, ...login }) => login),
    };
  });
}

const findHost = async (tx: Transaction, id: string): Promise<HostInUse> =>
  (await tx.host.findUnique({ where: { id }, include: users })) ?? refuse("not-found", "There is no such host.");

/** A plan was approved for the host as it was, and an apply must find it the same if it has to be settled. */
async function outdateUsers(tx: Transaction, { name, workspaces, guests }: HostInUse): Promise<void> {
  for (const workspace of [...workspaces, ...guests]) {
    if (workspace.applyingRunId)
      refuse("conflict", `${workspace.name} is applying a run. Change ${name} when that has ended.`);
    await outdatePlans(tx, workspace.id, `the host ${name} changed`);
  }
}

async function checkForm(tx: Transaction, form: HostForm, old: HostInUse | undefined): Promise<void> {
  for (const other of await tx.host.findMany({ where: { id: { not: form.id } } })) {
    if (other.name === form.name) refuse("conflict", `There is already a host named ${form.name}.`);
    const shared = [form.address, ...form.aliases].find((address) =>
      [other.address, ...other.aliases].includes(address),
    );
    if (shared) refuse("conflict", `${shared} already means the host ${other.name}.`);
  }
  const inUse = old ? [...old.workspaces, ...old.guests].filter(({ serial }) => serial > 0) : [];
  if (old?.address !== form.address && inUse.length > 0 && !form.confirmsRepointing) {
    refuse(
      "conflict",
      `This host is used by ${inUse.map(({ name }) => name).join(", ")}. Confirm that you mean to repoint it.`,
    );
  }
}

/** Adds a host, or with an id changes one. */
export function saveHost(grant: Admin, form: HostForm): Promise<void> {
  const { id, name, address, aliases } = form;
  return transaction(async (tx) => {
    const old = id ? await findHost(tx, id) : undefined;
    await checkForm(tx, form, old);
    const credentials = credentialsFrom(form, old ? credentialsOf(old) : { logins: [] });
    if (address.startsWith("ssh://") && !credentials.sshKey) refuse("invalid", "An ssh:// host needs a private key.");
    if (!credentials.tls?.cert !== !credentials.tls?.key)
      refuse("invalid", "A client certificate and its key go together.");

    const guests = await tx.workspace.findMany({ where: { name: { in: form.guests } }, select: { id: true } });
    const data = { name, address, aliases, sealedCredentials: sealJson(credentials) };
    if (old) {
      await outdateUsers(tx, old);
      await tx.host.update({
        where: { id },
        data: { ...data, guests: { set: guests }, fingerprint: old.address === address ? undefined : null },
      });
    } else {
      const host = await tx.host.create({ data: { ...data, guests: { connect: guests } } });
      await adoptHostless(tx, host.id);
    }
    await audit(
      tx,
      grant,
      old ? "host.change" : "host.add",
      JSON.stringify({ name, address, aliases, guests: form.guests }),
    );
  });
}

export function removeHost(grant: Admin, id: string): Promise<void> {
  return transaction(async (tx) => {
    const host = await findHost(tx, id);
    if (host.workspaces.length > 0)
      refuse(
        "conflict",
        `It is the host of ${host.workspaces.map(({ name }) => name).join(", ")}. Give them another first.`,
      );
    await outdateUsers(tx, host);
    await tx.host.delete({ where: { id } });
    await audit(tx, grant, "host.remove", host.name);
  });
}

export async function probeHost(_grant: Admin, id: string): Promise<Probe> {
  return ask("probe", (await findHost(db(), id)).id);
}

export function confirmHostKey(
  grant: Admin,
  { id, fingerprint }: Readonly<{ id: string; fingerprint: string }>,
): Promise<void> {
  return transaction(async (tx) => {
    const host = await findHost(tx, id);
    await outdateUsers(tx, host);
    await tx.host.update({ where: { id }, data: { fingerprint } });
    await audit(tx, grant, "host.confirm-key", `${host.name}: ${fingerprint}`);
  });
}

/** With no login, it removes the registry's. */
export function setLogin(
  grant: Admin,
  id: string,
  address: string,
  login?: Omit<RegistryLogin, "address">,
): Promise<void> {
  return transaction(async (tx) => {
    const host = await findHost(tx, id);
    const stored = credentialsOf(host);
    const logins = [
      ...stored.logins.filter((other) => other.address !== address),
      ...(login ? [{ ...login, address }] : []),
    ];
    await tx.host.update({ where: { id }, data: { sealedCredentials: sealJson({ ...stored, logins }) } });
    await audit(tx, grant, login ? "host.set-login" : "host.remove-login", `${address} on ${host.name}`);
  });
}

async function moveWorkspace(tx: Transaction, id: string, hostId: string): Promise<void> {
  const { applyingRunId } = await tx.workspace.update({ where: { id }, data: { hostId } });
  if (applyingRunId) refuse("conflict", "A run is applying. Change the host when that has ended.");
  await outdatePlans(tx, id, "the workspace's host changed");
}

/** Workspaces made before there was any host get the first one. */
export async function adoptHostless(tx: Transaction, hostId: string): Promise<void> {
  for (const { id } of await tx.workspace.findMany({ where: { hostId: null, applyingRunId: null } }))
    await moveWorkspace(tx, id, hostId);
}

export function chooseHost(grant: Grant<"workspace.settings">, hostId: string): Promise<void> {
  return transaction(async (tx) => {
    const { name } = await findHost(tx, hostId);
    await moveWorkspace(tx, grant.workspace.id, hostId);
    await audit(tx, grant, "workspace.host", name);
  });
}
