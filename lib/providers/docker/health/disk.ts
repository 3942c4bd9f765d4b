import { setTimeout as sleep } from "node:timers/promises";
import type Dockerode from "dockerode";
import type { DockerClient, Failure } from "@/lib/providers/docker/connection/client";

const MEASURE_SECONDS = 300;
const BUSY_TRIES = 20;
const BUSY_MS = 500;

/** In bytes, as `docker system df` counts them. The Engine API does not tell how much room is left. */
export type DiskUse = Readonly<{ images: number; containers: number; volumes: number; buildCache: number }>;

type SystemDf = Readonly<{
  LayersSize?: number;
  Containers?: readonly Readonly<{ SizeRw?: number }>[] | null;
  Volumes?: readonly Dockerode.VolumeInspectInfo[] | null;
  BuildCache?: readonly Readonly<{ Size: number; Shared: boolean }>[] | null;
}>;

/** Before release 23, Docker refuses to measure while it measures for someone else. */
export const systemDf = (api: Dockerode, tries = BUSY_TRIES): Promise<SystemDf> =>
  api.df().catch(async (cause: Failure) => {
    if (tries === 1 || !/already running/.test(cause.message)) throw cause;
    await sleep(BUSY_MS);
    return systemDf(api, tries - 1);
  });

/** Docker gives -1 for what it cannot measure. */
const total = (sizes: readonly (number | undefined)[] = []): number =>
  sizes.reduce((sum: number, size = 0) => sum + Math.max(size, 0), 0);

/** `sizes` are those of the volumes that Docker can measure, by name. */
export async function measureDisk(docker: DockerClient): Promise<DiskUse & Readonly<{ sizes: [string, number][] }>> {
  const { LayersSize, Containers, Volumes, BuildCache } = await docker.call(
    "read the disk use",
    (api) => systemDf(api),
    MEASURE_SECONDS,
  );
  return {
    images: total([LayersSize]),
    containers: total(Containers?.map(({ SizeRw }) => SizeRw)),
    volumes: total(Volumes?.map(({ UsageData }) => UsageData?.Size)),
    buildCache: total(BuildCache?.map(({ Size, Shared }) => (Shared ? 0 : Size))),
    sizes: (Volumes ?? []).flatMap(({ Name, UsageData }) =>
      UsageData && UsageData.Size >= 0 ? [[Name, UsageData.Size]] : [],
    ),
  };
}
