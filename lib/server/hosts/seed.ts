import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { transaction } from "@/lib/server/database/client";
import { refuse } from "@/lib/server/errors";
import { settings } from "@/lib/server/settings";
import { sealJson } from "@/lib/server/vault";
import type { Credentials } from "./connections";
import { adoptHostless } from "./workspace-host";

const LOCAL_SOCKET = "/var/run/docker.sock";

function readCertificates(folder: string): Credentials["tls"] {
  const read = (name: string): string =>
    existsSync(join(folder, name))
      ? readFileSync(join(folder, name), "utf8")
      : refuse("invalid", `DOCKER_CERT_PATH has no ${name}.`);
  return { ca: read("ca.pem"), cert: read("cert.pem"), key: read("key.pem") };
}

/** The first start that finds an engine registers it. From then on, hosts are the admins' to change. */
export async function seedFirstHost(): Promise<void> {
  const { dockerHost, dockerCertificates } = settings();
  const address = dockerHost ?? (existsSync(LOCAL_SOCKET) ? `unix://${LOCAL_SOCKET}` : undefined);
  if (!address) return;
  await transaction(async (tx) => {
    if ((await tx.setting.findUnique({ where: { name: "host-seeded" } })) || (await tx.host.count()) > 0) return;
    await tx.setting.create({ data: { name: "host-seeded", value: address } });
    const credentials: Credentials = {
      logins: [],
      tls: dockerCertificates && address.startsWith("tcp://") ? readCertificates(dockerCertificates) : undefined,
    };
    const host = await tx.host.create({
      data: { name: "default", address, aliases: [], sealedCredentials: sealJson(credentials) },
    });
    await adoptHostless(tx, host.id);
  });
}
