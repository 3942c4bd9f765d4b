import type { UsableHost } from "@/lib/jobs/hosts";
import type { DockerEndpoint } from "@/lib/providers/docker/connection/access";
import type { RegistryLogin } from "@/lib/providers/docker/connection/config-file";
import { db } from "@/lib/server/database/client";
import type { Host, Prisma, Workspace } from "@/lib/server/database/generated/client";
import { unsealJson } from "@/lib/server/storage/vault";
import { listedRegistries } from "./registries";

export type Credentials = Readonly<{ tls?: DockerEndpoint["tls"]; sshKey?: string; logins: readonly RegistryLogin[] }>;

export const credentialsOf = ({ sealedCredentials }: Host): Credentials => unsealJson(sealedCredentials);

export function endpointOf(host: Host, registries: readonly string[] = []): DockerEndpoint {
  const { tls, sshKey, logins } = credentialsOf(host);
  const isSsh = host.address.startsWith("ssh://");
  return {
    host: host.address,
    tls,
    ssh: isSsh ? { privateKey: sshKey, fingerprint: host.fingerprint ?? undefined } : undefined,
    unavailable:
      isSsh && !host.fingerprint
        ? `No admin has confirmed the SSH host key of ${host.name}. Test the host under Settings.`
        : undefined,
    registries: logins,
    allowedRegistries: [...registries, ...logins.map(({ address }) => address)],
  };
}

/** A workspace's own host, and those that it may name in a provider block. */
export const usableBy = (id: string): Prisma.HostWhereInput => ({
  OR: [{ workspaces: { some: { id } } }, { guests: { some: { id } } }],
});

// An endpoint holds keys and passwords, so `endpointOf`, `readEndpoint` and `usableHosts` are for the worker.

export const readEndpoint = async (id: string): Promise<DockerEndpoint> =>
  endpointOf(await db().host.findUniqueOrThrow({ where: { id } }));

export async function usableHosts({ id, hostId }: Workspace): Promise<UsableHost[]> {
  const hosts = await db().host.findMany({ where: usableBy(id) });
  const registries = await listedRegistries();
  return hosts.map((host) => ({
    id: host.id,
    name: host.name,
    names: [host.address, ...host.aliases],
    endpoint: endpointOf(host, registries),
    isWorkspaceHost: host.id === hostId,
  }));
}
