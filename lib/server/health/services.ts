import { groupBy } from "@/lib/collections/maps";
import { type Segment, segmentsOf } from "@/lib/review/services";
import type { Grant } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { readResources } from "@/lib/server/history/versions";
import { keyedHash } from "@/lib/server/storage/vault";
import type { ContainerHealth } from "./health";

/** `volumeSizes` are by address, as last measured. */
export type HostServices = Readonly<{
  host: string | null;
  segments: readonly Segment[];
  volumeSizes: ReadonlyMap<string, number | undefined>;
}>;

/** A volume's name may be a secret, so its size is stored under this. */
export const volumeKey = (name: string): string => keyedHash(`volume ${name}`);

/** What a workspace runs on each host, starting from what publishes a port. */
export async function describeServices(
  grant: Grant<"workspace.read">,
  containers: readonly ContainerHealth[],
): Promise<HostServices[]> {
  const resources = await readResources(grant, grant.workspace.serial);
  const byHost = groupBy(containers, ({ host }) => host);
  const hosts = await db().host.findMany({
    where: { name: { in: [...byHost.keys()].flatMap((name) => name ?? []) } },
    select: { name: true, disk: true },
  });
  return Array.from(byHost, ([host, here]) => {
    const ordered = here.toSorted((a, b) => Math.sign(b.ports.length) - Math.sign(a.ports.length));
    const segments = segmentsOf(
      resources,
      ordered.map(({ address }) => address),
    );
    const sizes = hosts.find(({ name }) => name === host)?.disk?.volumeSizes;
    const mounts = segments.flatMap(({ services }) => services.flatMap(({ mounts }) => mounts));
    // A volume with no address here may be another workspace's.
    const volumeSizes = new Map(mounts.flatMap(({ key, name }) => (key ? [[key, sizes?.[volumeKey(name)]]] : [])));
    return { host, segments, volumeSizes };
  });
}
