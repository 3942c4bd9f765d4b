import { existsSync } from "node:fs";
import type { Grant } from "@/lib/server/access/authorize";
import { db, transaction } from "@/lib/server/database/client";
import type { Host } from "@/lib/server/database/generated/client";
import { settings } from "@/lib/server/settings";

const LOCAL_SOCKET = "/var/run/docker.sock";

/** The first start that finds an engine registers it. From then on, hosts are the admins' to change. */
export async function seedFirstHost(): Promise<void> {
  const address = settings().dockerHost ?? (existsSync(LOCAL_SOCKET) ? `unix://${LOCAL_SOCKET}` : undefined);
  if (!address) return;
  await transaction(async (tx) => {
    if (await tx.setting.findUnique({ where: { name: "host-seeded" } })) return;
    await tx.setting.create({ data: { name: "host-seeded", value: address } });
    const host = await tx.host.create({ data: { name: "default", address } });
    await tx.workspace.updateMany({ where: { hostId: null }, data: { hostId: host.id } });
  });
}

export const hasHost = async (): Promise<boolean> => (await db().host.count()) > 0;

export const listHosts = (
  _grant: Grant<"server.settings" | "workspace.settings">,
): Promise<Pick<Host, "id" | "name" | "address">[]> =>
  db().host.findMany({ select: { id: true, name: true, address: true }, orderBy: { createdAt: "asc" } });
