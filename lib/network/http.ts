// Every outgoing HTTP call but those to a Docker engine, so that all take the proxy and trust the same authorities.
import type { IncomingHttpHeaders } from "node:http";
import { hasOwnAuthority } from "./authorities";
import { hasProxy, proxyFor, proxyRefusal } from "./proxy";
import type { Admits } from "./routes";

const isPlain = (): boolean => !hasProxy() && !hasOwnAuthority();

/** For a request that is not tunnelled, undici tells of a proxy's 407 only in words. */
function explained(thrown: unknown, url: URL): never {
  const { message = "" } = ((thrown as Error).cause ?? thrown) as Error;
  const proxy = message.includes("Proxy Authentication Required") && proxyFor(url);
  throw proxy ? proxyRefusal(proxy, 407) : thrown;
}

/** As `fetch`. `networkFailure` has the words for what it throws. */
export async function send(url: string | URL, init?: RequestInit): Promise<Response> {
  if (isPlain()) return fetch(url, init);
  const dispatcher = (await import("./routes")).routes().checking;
  return fetch(url, { ...init, dispatcher } as RequestInit).catch((thrown) => explained(thrown, new URL(url)));
}

/** For a library that calls `fetch` itself, and cannot be given another. */
export async function routeGlobalFetch(): Promise<void> {
  if (isPlain()) return;
  const { routes, setGlobalDispatcher } = await import("./routes");
  setGlobalDispatcher(routes().checking);
}

export type RawRequest = Readonly<{
  method: string;
  headers: Readonly<Record<string, string>>;
  body?: Buffer | string;
  signal: AbortSignal;
  mostBytes: number;
  checksCertificate: boolean;
  /** Sees each IP address of the host before it is connected to. If it refuses one, an AddressRefused is thrown. */
  admits?: Admits;
}>;

/** `address` is the IP address that answered, and is empty if only a proxy knows it. */
export type RawAnswer = Readonly<{ status: number; headers: IncomingHttpHeaders; body: Buffer; address: string }>;

/** One request as it is given, for what `fetch` cannot do: skip the check of a certificate, or choose among addresses. */
export async function sendRaw(url: URL, request: RawRequest): Promise<RawAnswer> {
  const { method, headers, body, signal, mostBytes, checksCertificate, admits } = request;
  const all = (await import("./routes")).routes();
  const route = admits ? await all.guarded(url, checksCertificate, admits) : all.shared(url, checksCertificate);
  const { dispatcher, origin } = route;
  try {
    const target = { origin, path: url.pathname + url.search, headers: { ...headers, host: url.host } };
    // Without `reset`, each HEAD would end its connection.
    const answer = await dispatcher.request({ ...target, method, body, signal, reset: false });
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of answer.body) {
      if ((size += chunk.length) > mostBytes) throw new Error("the answer is too large");
      chunks.push(chunk);
    }
    const joined = Object.entries(answer.headers).map(([name, value]) => [name, [value].flat().join(", ")]);
    return {
      status: answer.statusCode,
      headers: Object.fromEntries(joined),
      body: Buffer.concat(chunks),
      address: route.address(),
    };
  } catch (thrown) {
    return explained(thrown, url);
  } finally {
    if (admits) await dispatcher.destroy();
  }
}
