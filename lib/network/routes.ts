// How a request gets to its host: directly or through a proxy, and with which trust. It is loaded for the first one.
import dns from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import { createSecureContext, type SecureContext } from "node:tls";
import { Agent, buildConnector, type Dispatcher, Pool, ProxyAgent } from "undici";
import { trustedAuthorities } from "./authorities";
import { AddressRefused, networkFailure, RouteFailure } from "./failures";
import { hostOf, type Proxy, proxyFailure, proxyFor, proxyRefusal, proxyVariables } from "./proxy";

export { setGlobalDispatcher } from "undici";

const PROXY_ANSWER_MS = 20_000;

export type Admits = (address: string) => boolean;
type Tls = Readonly<{ secureContext?: SecureContext; rejectUnauthorized?: false }>;

/** `address` gives the IP address of the host, as last connected to. Behind a proxy that is not known, and is empty. */
export type Route = Readonly<{ dispatcher: Dispatcher; origin: string; address(): string }>;

const lookupAdmitted =
  (admits: Admits): LookupFunction =>
  (host, options, done) =>
    dns.lookup(host, options, (error, found, family) => {
      const addresses = typeof found === "string" ? [found] : (found ?? []).map(({ address }) => address);
      done(error ?? (addresses.every(admits) ? null : new AddressRefused()), found, family);
    });

function direct(origin: string, tls: Tls, onAddress: (address: string) => void, admits?: Admits): Dispatcher {
  const connect = buildConnector({ ...tls, ...(admits && { lookup: lookupAdmitted(admits) }) });
  return new Pool(origin, {
    connect: (options, done) =>
      connect(options, (...outcome) => {
        if (outcome[1]) onAddress(outcome[1].remoteAddress ?? "");
        done(...outcome);
      }),
  });
}

const blame = (proxy: Proxy, thrown: unknown): RouteFailure =>
  thrown instanceof RouteFailure
    ? thrown
    : proxyFailure(proxy, networkFailure(thrown)?.what ?? "could not be reached", thrown);

/** The connections to a proxy itself, whose failures name it. */
class ProxyPool extends Pool {
  constructor(
    private readonly proxy: Proxy,
    secureContext?: SecureContext,
  ) {
    const connect = buildConnector({ secureContext });
    const { hostname } = new URL(proxy.origin);
    super(proxy.origin, {
      connect: (options, done) =>
        connect({ ...options, host: hostname, servername: undefined }, (failure, socket) =>
          failure ? done(blame(proxy, failure), null) : done(null, socket),
        ),
    });
  }

  async tunnel(options: Dispatcher.ConnectOptions): Promise<Dispatcher.ConnectData> {
    const answer = await this.connect({ ...options, headersTimeout: PROXY_ANSWER_MS } as typeof options).catch(
      (thrown) => Promise.reject(blame(this.proxy, thrown)),
    );
    if (answer.statusCode === 200) return answer;
    answer.socket.on("error", () => {}).destroy();
    throw proxyRefusal(this.proxy, answer.statusCode);
  }
}

/** As in Go, only TLS is tunnelled: most proxies let CONNECT reach no other port. `name` is the one to check. */
function through(proxy: Proxy, name: string, tls: Tls, isPinned = false): Dispatcher {
  const toProxy = (): ProxyPool => new ProxyPool(proxy, tls.secureContext);
  return new ProxyAgent({
    uri: proxy.origin,
    token: proxy.login && `Basic ${Buffer.from(proxy.login).toString("base64")}`,
    proxyTunnel: isPinned,
    requestTls: { ...tls, servername: isIP(name) ? undefined : name },
    factory: (origin, options) =>
      new URL(origin).href === new URL(proxy.origin).href ? toProxy() : new Pool(origin, options),
    clientFactory() {
      const pool = toProxy();
      return {
        connect: pool.tunnel.bind(pool),
        close: () => pool.close(),
        destroy: () => pool.destroy(),
      } as Dispatcher;
    },
  });
}

/** The pooled connections for one set of variables. */
export class Routes {
  readonly #secureContext?: SecureContext;
  readonly #addresses = new Map<string, string>();
  readonly checking: Dispatcher;
  readonly #trusting: Dispatcher;

  constructor() {
    const ca = trustedAuthorities();
    this.#secureContext = ca && createSecureContext({ ca });
    this.checking = this.#agent(true);
    this.#trusting = this.#agent(false);
  }

  #tls(checksCertificate: boolean): Tls {
    return { secureContext: this.#secureContext, ...(!checksCertificate && { rejectUnauthorized: false }) };
  }

  #agent(checksCertificate: boolean): Dispatcher {
    const tls = this.#tls(checksCertificate);
    return new Agent({
      factory: (origin) => {
        const url = new URL(origin);
        const proxy = proxyFor(url);
        if (proxy) return through(proxy, hostOf(url), tls);
        return direct(url.origin, tls, (address) => this.#addresses.set(url.origin, address));
      },
    });
  }

  shared({ origin }: URL, checksCertificate: boolean): Route {
    const dispatcher = checksCertificate ? this.checking : this.#trusting;
    return { dispatcher, origin, address: () => this.#addresses.get(origin) ?? "" };
  }

  /**
   * A route of its own, since a pooled connection would skip the look-up. A proxy is given the address that was
   * admitted, and not the name, for which it might find another.
   */
  async guarded(url: URL, checksCertificate: boolean, admits: Admits): Promise<Route> {
    const [host, proxy, tls] = [hostOf(url), proxyFor(url), this.#tls(checksCertificate)];
    if (isIP(host) && !admits(host)) throw new AddressRefused();
    let address = "";
    if (!proxy) {
      const dispatcher = direct(url.origin, tls, (found) => (address = found), admits);
      return { dispatcher, origin: url.origin, address: () => address };
    }
    const found = await dns.promises.lookup(host, { all: true }).catch(() => []);
    if (found.length === 0 || !found.every((one) => admits(one.address))) throw new AddressRefused();
    ({ address } = found.find(({ family }) => family === 4) ?? found[0]);
    const origin = `${url.protocol}//${isIP(address) === 6 ? `[${address}]` : address}${url.port && `:${url.port}`}`;
    return { dispatcher: through(proxy, host, tls, true), origin, address: () => address };
  }
}

let current: Readonly<{ variables: string; routes: Routes }> | undefined;

export function routes(): Routes {
  const variables = JSON.stringify([proxyVariables(), process.env.PLANDOCK_CA_FILE]);
  if (current?.variables !== variables) current = { variables, routes: new Routes() };
  return current.routes;
}
