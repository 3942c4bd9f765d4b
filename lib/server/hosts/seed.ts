import type { DockerEndpoint } from "@/lib/providers/docker/connection/access";
import { transaction } from "@/lib/server/database/client";
import { followAnew } from "@/lib/server/health/following";
import { sealJson } from "@/lib/server/storage/vault";
import type { Credentials } from "./connections";
import { adoptHostless } from "./workspace-host";

/** The first start that finds an engine registers it, and gives its address. From then on, hosts are the admins' to change. */
export function seedFirstHost(
  findEngine: () => Pick<DockerEndpoint, "host" | "tls"> | undefined,
): Promise<string | undefined> {
  return transaction(async (tx) => {
    if ((await tx.setting.findUnique({ where: { name: "host-seeded" } })) || (await tx.host.count()) > 0) return;
    const engine = findEngine();
    if (!engine) return;
    const { host: address, tls } = engine;
    await tx.setting.create({ data: { name: "host-seeded", value: address } });
    const credentials: Credentials = { logins: [], tls };
    const host = await tx.host.create({
      data: { name: "default", address, aliases: [], sealedCredentials: sealJson(credentials) },
    });
    await adoptHostless(tx, host.id);
    await followAnew(tx, host.id);
    return address;
  });
}
