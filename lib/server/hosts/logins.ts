import type { RegistryLogin } from "@/lib/providers/docker/connection/config-file";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import type { Host } from "@/lib/server/database/generated/client";
import { editSetting, type Setting, versionOf } from "@/lib/server/editing";
import { refuse } from "@/lib/server/errors";
import { sealJson } from "@/lib/server/storage/vault";
import { credentialsOf } from "./connections";

/** A listing never has the password. */
export type LoginListing = Omit<RegistryLogin, "password"> & Readonly<{ version: string }>;

export const listLogins = (host: Host): LoginListing[] =>
  credentialsOf(host).logins.map(({ address, username }) => ({
    address,
    username,
    version: versionOf(host.sealedCredentials),
  }));

const loginOf = (id: string, address: string): Setting<Host> => ({
  what: `The login for ${address}`,
  load: async (tx) =>
    (await tx.host.findUnique({ where: { id } })) ?? refuse("outdated", "That host has been removed."),
  version: (host) => listLogins(host).find((login) => login.address === address)?.version ?? versionOf(null),
});

/** Stores a registry's login, or with none given removes it. */
export async function setLogin(
  grant: Grant<"server.settings">,
  id: string,
  address: string,
  login?: Omit<RegistryLogin, "address">,
): Promise<void> {
  await editSetting(grant, loginOf(id, address), {
    write(tx, host) {
      const stored = credentialsOf(host);
      const others = stored.logins.filter((other) => other.address !== address);
      const logins = login ? [...others, { ...login, address }] : others;
      return tx.host.update({ where: { id }, data: { sealedCredentials: sealJson({ ...stored, logins }) } });
    },
    onChange: (tx, { name }) =>
      audit(tx, grant, login ? "host.set-login" : "host.remove-login", `${address} on ${name}`),
  });
}
