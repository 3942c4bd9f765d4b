// What a container's page shows beside its stored health: what it uses, and its last healthcheck.
import { stripVTControlCharacters } from "node:util";
import type { ContainerInspectInfo, ContainerStats } from "dockerode";
import type { DockerClient } from "@/lib/providers/docker/connection/client";
import { type ExcerptScrubber, withoutEnd } from "@/lib/secrets/scrubber";

const ANSWER_SECONDS = 5;
const OUTPUT_BYTES = 4096;

/** `isOwn` is false for what the host has in all. */
export type Limit = Readonly<{ amount: number; isOwn: boolean }>;

export type Usage = Readonly<{
  /** On the engine's clock. Two readings of `cpuSeconds` give the processors that it used between them. */
  readAt: string;
  cpuSeconds: number;
  /** Null where the engine does not count it. */
  memoryBytes: number | null;
  cpuLimit?: Limit;
  memoryLimit?: Limit;
}>;

export type Healthcheck = Readonly<{ at: string; exitCode: number; failures: number; output?: string }>;

function cpuLimit({ HostConfig }: ContainerInspectInfo, online: number): Limit {
  const { NanoCpus = 0, CpuQuota = 0, CpuPeriod, CpusetCpus } = HostConfig;
  const pinned = (CpusetCpus ? CpusetCpus.split(",") : []).reduce((count, range) => {
    const [first, last = first] = range.split("-").map(Number);
    return count + last - first + 1;
  }, 0);
  const own = [NanoCpus / 1e9, CpuQuota / (CpuPeriod || 100_000), pinned].filter((amount) => amount > 0);
  return own.length > 0 ? { amount: Math.min(...own), isOwn: true } : { amount: online, isOwn: false };
}

export function usageOf(info: ContainerInspectInfo, { read, cpu_stats, memory_stats }: ContainerStats): Usage {
  const { usage, limit, stats } = memory_stats;
  // As `docker stats` does, it leaves out the file cache that the kernel can take back. The first name is cgroup v1's.
  const cache = stats?.total_inactive_file ?? stats?.inactive_file ?? 0;
  return {
    readAt: read,
    cpuSeconds: cpu_stats.cpu_usage.total_usage / 1e9,
    memoryBytes: usage ? Math.max(usage - cache, 0) : null,
    cpuLimit: cpuLimit(info, cpu_stats.online_cpus),
    memoryLimit: { amount: info.HostConfig.Memory || limit, isOwn: !!info.HostConfig.Memory },
  };
}

/** Undefined while it does not run. Without `one-shot`, Docker would wait for a second reading. */
export async function readUsage(docker: DockerClient, info: ContainerInspectInfo): Promise<Usage | undefined> {
  if (!info.State.Running || info.State.Restarting) return undefined;
  const stats = await docker.find(
    "read what the container uses",
    (api) => api.getContainer(info.Id).stats({ stream: false, "one-shot": true }),
    ANSWER_SECONDS,
  );
  return stats && Date.parse(stats.read) > 0 ? usageOf(info, stats) : undefined;
}

/** Its output comes only with `scrub`. Docker cuts a long one anywhere, and adds three dots. */
export function lastHealthcheck({ State }: ContainerInspectInfo, scrub?: ExcerptScrubber): Healthcheck | undefined {
  const last = State.Health?.Log?.at(-1);
  if (!last) return undefined;
  const isCut = Buffer.byteLength(last.Output) > OUTPUT_BYTES;
  const text = stripVTControlCharacters(isCut ? last.Output.replace(/\uFFFD*\.{3}$/, "") : last.Output);
  const output = scrub?.(text, { start: false, end: isCut });
  return {
    at: last.End,
    exitCode: last.ExitCode,
    failures: State.Health!.FailingStreak,
    output: output && isCut ? withoutEnd(output) : output,
  };
}
