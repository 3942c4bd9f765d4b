import { AddressRefused, networkFailure } from "@/lib/network/failures";
import type { DockerEndpoint } from "@/lib/providers/docker/connection/access";
import { type RegistryLogin, tokenUser } from "@/lib/providers/docker/connection/config-file";
import { registryOf } from "@/lib/providers/docker/image/reference";
import { failHost, isAllowed, mayRedirect, requireAllowed } from "./allowed";
import { type Answer, type Call, exchange, type Route } from "./exchange";
import { loginFor } from "./logins";

const mostRedirects = 5;

type Settings = Omit<Route, "admits"> &
  Readonly<{
    endpoint: DockerEndpoint;
    origin: string;
    login?: RegistryLogin;
    /** `cause` goes on from the registry's name. */
    fail(cause: string): never;
  }>;

/** Requests to one registry: it follows redirects and answers challenges. A login goes only where its own host asks. */
export class Session {
  readonly #authorizations = new Map<string, string | undefined>();

  constructor(private readonly settings: Settings) {}

  async send(first: URL, call: Omit<Call, "authorization">): Promise<Answer> {
    requireAllowed(this.settings.endpoint, first.host);
    let url = first;
    let sentBy: string | undefined;
    for (let redirects = 0; ; redirects++) {
      const answer = await this.#authorized(url, call, sentBy);
      const { location } = answer.headers;
      if (!location || Math.floor(answer.status / 100) !== 3) return answer;
      if (redirects === mostRedirects) this.settings.fail("redirects without end.");
      const next = URL.canParse(location, url) ? new URL(location, url) : undefined;
      // A registry behind a proxy may not know that it is reached with TLS.
      if (next?.hostname === url.hostname && next.protocol === "http:" && url.protocol === "https:") {
        next.protocol = url.protocol;
      }
      if (!next || ![url.protocol, "https:"].includes(next.protocol))
        this.settings.fail("redirects to an address that does not use TLS.");
      [url, sentBy] = [next, answer.address];
    }
  }

  parse({ body }: Answer): Record<string, unknown> {
    try {
      return { ...JSON.parse(body.toString()) };
    } catch {
      this.settings.fail("did not answer as a registry does. Check the name.");
    }
  }

  /** `sentBy` is the IP address whose redirect led here. */
  async #authorized(url: URL, call: Call, sentBy?: string): Promise<Answer> {
    const send = (): Promise<Answer> =>
      this.#exchange(url, { ...call, authorization: this.#authorizations.get(url.origin) }, sentBy);
    const answer = await send();
    if (answer.status !== 401) return answer;
    this.#authorizations.set(url.origin, await this.#authorize(url, answer));
    return send();
  }

  #loginAt(url: URL): RegistryLogin | undefined {
    const { endpoint, origin, login } = this.settings;
    if (url.host === new URL(origin).host) return login;
    const other = isAllowed(endpoint, url.host) ? loginFor(endpoint, registryOf(url.host)) : undefined;
    return url.protocol === "https:" || other?.address.startsWith("http://") ? other : undefined;
  }

  async #authorize(at: URL, { headers, address }: Answer): Promise<string | undefined> {
    const { endpoint, fail } = this.settings;
    const challenge = headers["www-authenticate"] ?? "";
    const { username, password = "" } = this.#loginAt(at) ?? {};
    const basic = username ? `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}` : undefined;
    if (!/^bearer/i.test(challenge)) return basic;
    const { realm = "", ...wanted } = Object.fromEntries(
      [...challenge.matchAll(/(realm|service|scope)="([^"]*)"/g)].map((match) => match.slice(1)),
    );
    const isPlain = at.protocol === "http:" && realm.startsWith("http:");
    if (!URL.canParse(realm) || !(isPlain || realm.startsWith("https:"))) fail("names no token service that uses TLS.");
    const url = new URL(realm);
    for (const [name, value] of Object.entries(wanted)) url.searchParams.set(name, String(value));
    const form = { ...wanted, grant_type: "refresh_token", refresh_token: password, client_id: "plandock" };
    const body = { type: "application/x-www-form-urlencoded", content: String(new URLSearchParams(form)) };
    const call = username === tokenUser ? { method: "POST", body } : { method: "GET", authorization: basic };
    // The token service of an unlisted host is sent no login, and is held to the same addresses as that host.
    const answer = await this.#token(url, call, isAllowed(endpoint, at.host) ? undefined : address);
    if (answer.status !== 200)
      fail(`refused a token, with status ${answer.status}. Check the name and the registry login.`);
    const { token, access_token } = this.parse(answer);
    return `Bearer ${token ?? access_token}`;
  }

  async #token(url: URL, call: Call, sentBy?: string, redirects = 0): Promise<Answer> {
    const answer = await this.#exchange(url, call, sentBy);
    const { location } = answer.headers;
    if (!location || Math.floor(answer.status / 100) !== 3 || redirects === mostRedirects) return answer;
    const next = new URL(location, url);
    return this.#token(next, next.origin === url.origin ? call : { method: "GET" }, answer.address, redirects + 1);
  }

  async #exchange(url: URL, call: Call, sentBy?: string): Promise<Answer> {
    const { endpoint, checksCertificate, signal, fail } = this.settings;
    const isListed = isAllowed(endpoint, url.host);
    if (!isListed && (sentBy === undefined || !["GET", "HEAD"].includes(call.method))) failHost(url.host);
    const admits = isListed ? undefined : (address: string) => mayRedirect(sentBy!, address);
    return exchange(url, call, { checksCertificate, signal, admits }).catch((cause: Error) => {
      if (cause instanceof AddressRefused) return failHost(url.host);
      const failure = networkFailure(cause);
      if (failure?.isOnTheWay) return fail(`${failure.what}. ${failure.advice}`);
      const what = failure?.what ?? `cannot be reached: "${cause.message.trim()}"`;
      const orList = endpoint.allowedRegistries ? ", or have an admin list it that way under Settings" : "";
      return fail(
        `${what}. For a registry without TLS, give a registry_auth block whose address starts with http://${orList}.`,
      );
    });
  }
}
