// Answers the polls of a container's page, in the worker itself: a process for each would cost too much.
import type { ContainerInspectInfo } from "dockerode";
import { LRUCache } from "lru-cache";
import { ProviderError, Unanswered } from "@/lib/engine/provider";
import type { FromHost } from "@/lib/jobs/hosts";
import type { ContainerPlace, Live, LiveLog, LiveQuestion } from "@/lib/jobs/live";
import { DockerClient } from "@/lib/providers/docker/connection/client";
import { type LogLine, type LogTail, readLogTail } from "@/lib/providers/docker/health/log-tail";
import { lastHealthcheck, readUsage } from "@/lib/providers/docker/health/vitals";
import type { ExcerptScrubber } from "@/lib/secrets/scrubber";
import { readEndpoint } from "@/lib/server/hosts/connections";
import { keyedHash } from "@/lib/server/storage/vault";
import { scrubberFor } from "./log-scrubbers";

const ANSWER_SECONDS = 5;
const PAGE = { lines: 1000, characters: 200_000, lineLength: 4000 };
const DOWNLOAD_PAGES = 10;
const GONE = { failure: "The host no longer has this container. Check for drift to put it back." };

const WHILE_ASKED = { max: 200, ttl: 60_000, ttlAutopurge: true, updateAgeOnGet: true };
/** By endpoint, so that a poll needs no new TLS handshake or SSH login. */
const clients = new LRUCache<string, DockerClient>({ ...WHILE_ASKED, dispose: (docker) => docker.close() });
/** By container, for those whose lines are so long that most of what Docker sent was dropped. */
const fewerEntries = new LRUCache<string, number>(WHILE_ASKED);

type Reached = Readonly<{ docker: DockerClient; info: ContainerInspectInfo }>;

function failureOf(error: unknown): Readonly<{ failure: string }> {
  if (!(error instanceof ProviderError)) throw error;
  // Docker's own words have the host's address, which is for admins.
  return { failure: error instanceof Unanswered ? "The host did not answer in time." : error.problems[0].detail };
}

async function reach({ hostId, id }: ContainerPlace): Promise<FromHost<Reached>> {
  const endpoint = await readEndpoint(hostId);
  const key = keyedHash(JSON.stringify(endpoint));
  const docker = clients.get(key) ?? new DockerClient(endpoint);
  clients.set(key, docker);
  try {
    const info = await docker.find("read the container", (api) => api.getContainer(id).inspect(), ANSWER_SECONDS);
    return info?.Id === id ? { found: { docker, info } } : GONE;
  } catch (error) {
    // A client remembers that its first call failed.
    if (clients.peek(key) === docker) clients.delete(key);
    return failureOf(error);
  }
}

async function readPages({ docker, info }: Reached, scrub: ExcerptScrubber, pages: number): Promise<FromHost<LogTail>> {
  if (info.HostConfig.LogConfig?.Type === "none") return { failure: 'Its log_driver is "none", so it has no log.' };
  // One more, since the first may be the end of a line.
  const entries = pages * (fewerEntries.get(info.Id) ?? PAGE.lines) + 1;
  try {
    const tail = await readLogTail(docker, info, { entries, characters: pages * PAGE.characters }, scrub);
    if (pages === 1) fewerEntries.set(info.Id, tail?.fitted && Math.min(2 * tail.fitted, PAGE.lines));
    return tail ? { found: { ...tail, lines: tail.lines.slice(-pages * PAGE.lines) } } : GONE;
  } catch (error) {
    return failureOf(error);
  }
}

function shorten({ at, text }: LogLine): LogLine {
  const more = text.length - PAGE.lineLength;
  return { at, text: more > 0 ? `${text.slice(0, PAGE.lineLength)}… (${more} more characters)` : text };
}

async function liveLog(reached: Reached, scrub: ExcerptScrubber, known?: string): Promise<FromHost<LiveLog>> {
  const tail = await readPages(reached, scrub, 1);
  if ("failure" in tail) return tail;
  const lines = tail.found.lines.map(shorten);
  const version = keyedHash(JSON.stringify(lines));
  return { found: { version, isCut: tail.found.isCut, lines: version === known ? undefined : lines } };
}

export async function lookAtContainer({ withLog, logVersion, ...place }: LiveQuestion): Promise<Live> {
  const reached = await reach(place);
  if ("failure" in reached) return reached;
  const { docker, info } = reached.found;
  const scrub = withLog ? await scrubberFor(place) : undefined;
  const [usage, log] = await Promise.all([
    // The log is worth showing even where the engine cannot count.
    readUsage(docker, info).catch((error: unknown) => void failureOf(error)),
    scrub && ("found" in scrub ? liveLog(reached.found, scrub.found, logVersion) : scrub),
  ]);
  const healthcheck = lastHealthcheck(info, scrub && "found" in scrub ? scrub.found : undefined);
  return { found: { usage, healthcheck, log } };
}

export async function logFile(place: ContainerPlace): Promise<FromHost<string>> {
  const [reached, scrub] = await Promise.all([reach(place), scrubberFor(place)]);
  if ("failure" in reached) return reached;
  const tail = "found" in scrub ? await readPages(reached.found, scrub.found, DOWNLOAD_PAGES) : scrub;
  if ("failure" in tail) return tail;
  return { found: tail.found.lines.map(({ at, text }) => (at ? `${at} ${text}\n` : `${text}\n`)).join("") };
}
