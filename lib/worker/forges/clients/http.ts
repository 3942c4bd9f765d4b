// Each forge's library sends its requests through here, so all have the same time limit, errors and respect for rate limits.
import { explainNetworkFailure } from "@/lib/network/failures";
import { send } from "@/lib/network/http";
import { Refusal } from "@/lib/server/errors";

const CALL_SECONDS = 15;
const MOST_PAGES = 50;
const LARGEST_REPLY_MB = 32;
/** What GitHub asks for after a limit that names no time. */
const DEFAULT_WAIT_MS = 60_000;
const LONGEST_WAIT_MS = 3_600_000;

type Facts = Readonly<{ status?: number; reply?: string; retryAt?: Date }>;

/** Its message never quotes the forge's reply, which might echo the token. */
export class ForgeFailure extends Refusal {
  constructor(
    message: string,
    readonly facts: Facts = {},
  ) {
    super("unavailable", message);
  }

  /** Whether other requests may fail too. */
  get isOutage(): boolean {
    const { status = 500, retryAt } = this.facts;
    return !!retryAt || status === 401 || status >= 500;
  }
}

/** Octokit wraps what its `fetch` throws. */
export const forgeFailure = (error: unknown): ForgeFailure | undefined =>
  [error, (error as Error | undefined)?.cause].find((one) => one instanceof ForgeFailure);

export const ifMissing =
  <Value>(value: Value) =>
  (error: unknown): Value => {
    if (forgeFailure(error)?.facts.status === 404) return value;
    throw error;
  };

function retryAtOf({ status, headers }: Response, reply: string): Date | undefined {
  const limit = (name: string): string | null => headers.get(`x-ratelimit-${name}`) ?? headers.get(`ratelimit-${name}`);
  const [after, isSpent] = [headers.get("retry-after"), limit("remaining") === "0"];
  if (!after && status !== 429 && !(status === 403 && (isSpent || /rate limit/i.test(reply)))) return undefined;
  const now = Date.now();
  const wait = after
    ? Number(after) * 1000 || Date.parse(after) - now
    : isSpent
      ? Number(limit("reset")) * 1000 - now
      : 0;
  return new Date(now + (wait > 0 ? Math.min(wait, LONGEST_WAIT_MS) : DEFAULT_WAIT_MS));
}

function whatHappened(status: number, retryAt?: Date): string {
  if (status >= 500) return "had a fault of its own";
  if (retryAt) return "is limiting how often it may be asked";
  if (status < 400) return "points to another address, and redirects are not followed";
  if (status === 401) return "refused the token, which may have expired or been revoked";
  if (status === 403) return "does not let the token do that";
  return status === 404 ? "has no such thing, or none that the token may see" : "refused a request";
}

/** Undefined if it is too large. */
async function textOf({ body }: Response): Promise<string | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > LARGEST_REPLY_MB * 2 ** 20) return undefined;
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

export const guardedFetch =
  (signal?: AbortSignal): typeof fetch =>
  async (url, init) => {
    const { host, pathname } = new URL(String(url));
    const timeout = AbortSignal.timeout(CALL_SECONDS * 1000);
    let response: Response, reply: string | undefined;
    try {
      response = await send(String(url), {
        ...init,
        redirect: "manual",
        signal: AbortSignal.any([timeout, ...(signal ? [signal] : [])]),
      });
      reply = await textOf(response);
    } catch (error) {
      throw new ForgeFailure(
        timeout.aborted ? `${host} did not answer in ${CALL_SECONDS} seconds.` : explainNetworkFailure(host, error),
      );
    }
    if (reply === undefined)
      throw new ForgeFailure(`${host} sent over ${LARGEST_REPLY_MB} MB in one reply, for ${pathname}.`, {
        status: 413,
      });
    const { ok, status, headers } = response;
    if (ok && headers.get("content-type")?.includes("json")) return new Response(reply, { status, headers });
    if (ok) throw new ForgeFailure(`${host} did not answer as a forge's API does. Check its address and its kind.`);
    const retryAt = retryAtOf(response, reply);
    const request = `HTTP ${status} for ${init?.method ?? "GET"} ${pathname}`;
    throw new ForgeFailure(`${host} ${whatHappened(status, retryAt)} (${request}).`, { status, reply, retryAt });
  };

export const namesNext = (link?: string | null): boolean => !!link?.includes('rel="next"');

/** Asks for pages by their numbers: a `Link` header says only whether there are more, and never where the token goes. */
export async function* paged<Item>(
  read: (page: number) => Promise<Readonly<{ items: readonly Item[]; hasMore: boolean }>>,
): AsyncIterable<Item> {
  for (let page = 1; page <= MOST_PAGES; page++) {
    const { items, hasMore } = await read(page);
    yield* items;
    if (!hasMore) return;
  }
  throw new ForgeFailure(`The forge lists over ${MOST_PAGES} pages of pull requests or comments.`, { status: 413 });
}
