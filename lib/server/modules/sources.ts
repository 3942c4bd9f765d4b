// The admins' list of where the server may fetch modules from.
import { z } from "zod";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { ModuleSource } from "@/lib/server/database/generated/client";
import { editSetting, loadUnchanged, type Setting, versionOf } from "@/lib/server/editing";
import { Refusal, refuse } from "@/lib/server/errors";
import { tokenFields } from "@/lib/server/git/form";
import { laneOf } from "@/lib/server/git/polling";
import { credentialOf, fingerprintOf } from "@/lib/server/git/remote";
import { ask } from "@/lib/server/queue/questions";
import { sealJson } from "@/lib/server/storage/vault";
import { formatAddress, parseAddress } from "./addresses";

type Admin = Grant<"server.settings">;
type Access = Partial<
  Pick<ModuleSource, "publicKey" | "hostKey"> & { sealedCredential: ReturnType<typeof sealJson> | null }
>;

export type SourceListing = Readonly<{
  id: string;
  address: string;
  hasToken: boolean;
  username?: string;
  publicKey: string | null;
  fingerprint: string | null;
  version: string;
}>;

/** A registry, or GitHub, is written with no protocol. */
function asUrl(text: string): string {
  const bare = text.replace(/^git::/, "");
  return /:\/\/|@/.test(bare) ? bare : `https://${bare}`;
}

export const accessSchema = z.object({
  ...tokenFields,
  /** Of the SSH host key, as the admin has compared it. */
  fingerprint: z.string().trim().max(100).default(""),
});

export const newSourceSchema = accessSchema.extend({
  address: z
    .string()
    .trim()
    .max(500)
    .transform(asUrl)
    // Neither message quotes the address, which may hold a token.
    .refine(
      (url) => !/^https?:\/\/[^/]*@/.test(url),
      "Leave the user and the token out of the address: each has a field.",
    )
    .refine(parseAddress, "An address is like github.com/team, registry.opentofu.org/team or git@example.com:team.")
    .transform((url) => formatAddress(parseAddress(url)!)),
});

type AccessForm = z.output<typeof accessSchema>;

const sourceVersion = ({ id, hostKey, sealedCredential }: ModuleSource): string =>
  versionOf([id, hostKey, versionOf(sealedCredential)]);

const settingOf = (id: string): Setting<ModuleSource> => ({
  what: "This source",
  load: async (tx) =>
    (await tx.moduleSource.findUnique({ where: { id } })) ?? refuse("not-found", "There is no such source."),
  version: sourceVersion,
});

export async function listSources(_grant: Admin): Promise<SourceListing[]> {
  return (await db().moduleSource.findMany({ orderBy: { address: "asc" } })).map((source) => {
    const { id, address, publicKey, hostKey } = source;
    const { token, username } = credentialOf(source);
    const fingerprint = hostKey && fingerprintOf(hostKey);
    return { id, address, hasToken: !!token, username, publicKey, fingerprint, version: sourceVersion(source) };
  });
}

async function sshAccess(address: string, { fingerprint }: AccessForm, stored?: ModuleSource): Promise<Access> {
  const url = `${parseAddress(address)!.origin}/any`;
  const offered = await ask("hostKeys", url, laneOf(url));
  const hostKey = offered.find((key) => fingerprintOf(key) === fingerprint);
  if (!hostKey) {
    const advice = "Compare it with the fingerprint that the host's owner publishes, and enter that here.";
    throw new Refusal("invalid", `The host's key is ${fingerprintOf(offered[0])}. ${advice}`, "fingerprint");
  }
  if (stored) return { hostKey };
  const { privateKey, publicKey } = await ask("deployKey", null, laneOf(url));
  return { hostKey, publicKey, sealedCredential: sealJson({ privateKey }) };
}

/** What a form changes of a source's credential. An empty token keeps the stored one. */
async function accessFrom(address: string, form: AccessForm, stored?: ModuleSource): Promise<Access> {
  if (form.token && !address.startsWith("https:"))
    refuse("invalid", "A token is sent only over HTTPS. Give an https address, or leave the token out.");
  if (address.startsWith("ssh:")) return sshAccess(address, form, stored);
  const known = stored ? credentialOf(stored) : {};
  const [token, username] = [form.token || (form.forgetsToken ? "" : known.token), form.username || undefined];
  if (token === known.token && username === known.username) return {};
  return { sealedCredential: token ? sealJson({ token, username }) : null };
}

function describe(source: ModuleSource): string {
  const credential = source.sealedCredential ? "a token" : "no credential";
  return `${source.address} (${source.hostKey ? `host key ${fingerprintOf(source.hostKey)}` : credential})`;
}

async function refuseIfListed(tx: Transaction, address: string): Promise<void> {
  if (await tx.moduleSource.findUnique({ where: { address } })) refuse("conflict", `${address} is listed already.`);
}

export async function addSource(grant: Admin, { address, ...form }: z.output<typeof newSourceSchema>): Promise<void> {
  const access = await accessFrom(address, form);
  await transaction(async (tx) => {
    await refuseIfListed(tx, address);
    const source = await tx.moduleSource.create({ data: { address, ...access } });
    await audit(tx, grant, "module-source.add", describe(source));
  });
}

export async function changeSource(
  grant: Admin,
  { id, ...form }: AccessForm & Readonly<{ id: string }>,
): Promise<void> {
  const stored = await loadUnchanged(db(), grant, settingOf(id));
  const data = await accessFrom(stored.address, form, stored);
  await editSetting(grant, settingOf(id), {
    write: (tx) => tx.moduleSource.update({ where: { id }, data }),
    onChange: (tx, _before, after) => audit(tx, grant, "module-source.change", describe(after)),
  });
}

/** Runs keep the modules that they have fetched. */
export const removeSource = (grant: Admin, id: string): Promise<void> =>
  transaction(async (tx) => {
    const { address } = await loadUnchanged(tx, grant, settingOf(id));
    await tx.moduleSource.delete({ where: { id } });
    await audit(tx, grant, "module-source.remove", address);
  });
