import type { IncomingHttpHeaders } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { type RawAnswer, sendRaw } from "@/lib/network/http";
import { version } from "@/package.json";

const answerSeconds = 30;
const largestAnswer = 16 * 2 ** 20;
const mostRetries = 3;
/** A registry that asks for more, as Docker Hub does once a quota is spent, is not waited for. */
const longestWaitSeconds = 60;
const passingFailures = [429, 500, 502, 503, 504];

const accept = [
  "application/vnd.docker.distribution.manifest.v2+json",
  "application/vnd.docker.distribution.manifest.list.v2+json",
  "application/vnd.oci.image.manifest.v1+json",
  "application/vnd.oci.image.index.v1+json",
  "application/json",
].join(", ");

export type Call = Readonly<{
  method: string;
  authorization?: string;
  body?: Readonly<{ type: string; content: Buffer | string }>;
}>;

export type Route = Readonly<{
  checksCertificate: boolean;
  signal?: AbortSignal;
  /** Sees each IP address before it is connected to. */
  admits?(address: string): boolean;
}>;

export type Answer = RawAnswer;

function exchangeOnce(url: URL, { method, authorization, body }: Call, route: Route): Promise<Answer> {
  return sendRaw(url, {
    ...route,
    method,
    headers: {
      accept,
      "user-agent": `plandock/${version}`,
      ...(authorization && { authorization }),
      ...(body && { "content-type": body.type }),
    },
    body: body?.content,
    signal: AbortSignal.timeout(answerSeconds * 1000),
    mostBytes: largestAnswer,
  });
}

/** `Retry-After` holds seconds, or a date on the server's own clock. */
export function secondsToWait({ "retry-after": after = "", date = "" }: IncomingHttpHeaders): number | undefined {
  if (/^\d+$/.test(after)) return Number(after);
  const seconds = (Date.parse(after) - (Date.parse(date) || Date.now())) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(0, Math.ceil(seconds));
}

/** One request, sent again while the server says that it is busy or failing. */
export async function exchange(url: URL, call: Call, route: Route): Promise<Answer> {
  for (let retries = 0; ; retries++) {
    const answer = await exchangeOnce(url, call, route);
    const seconds = secondsToWait(answer.headers) ?? 2 ** retries / 2;
    if (!passingFailures.includes(answer.status) || retries === mostRetries || seconds > longestWaitSeconds)
      return answer;
    const hasWaited = await sleep(seconds * 1000, true, { signal: route.signal }).catch(() => false);
    if (!hasWaited) return answer;
  }
}
