// HTTPS_PROXY, HTTP_PROXY and NO_PROXY, read as Go reads them, and so as Terraform and Docker do.
import { BlockList, isIP } from "node:net";
import { domainToASCII } from "node:url";
import { RouteFailure } from "./failures";

const NAMES = ["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"] as const;
/** Next calls its own server at the address that it listens on, which may be the unspecified one. */
const LOOPBACK = "127.0.0.0/8,::1,0.0.0.0,::";

/** `origin` has no login, so it can be shown. */
export type Proxy = Readonly<{ variable: string; origin: string; login?: string; withLogin: string }>;

const valueOf = (name: string): string => process.env[name] || process.env[name.toLowerCase()] || "";

/** Those that are set, under their upper-case names. */
export const proxyVariables = (): Record<string, string> =>
  Object.fromEntries(NAMES.flatMap((name) => (valueOf(name) ? [[name, valueOf(name)]] : [])));

export const hasProxy = (): boolean => Boolean(valueOf("HTTPS_PROXY") || valueOf("HTTP_PROXY"));

export const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, "");
const portOf = ({ port, protocol }: URL): string => port || (protocol === "https:" ? "443" : "80");
const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 4 ? "ipv4" : "ipv6");

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function parseProxy(variable: string): Proxy | undefined {
  const text = valueOf(variable).trim();
  const url = URL.parse(/^\w+:\/\//.test(text) ? text : `http://${text}`);
  // With a "/", "?" or "#" in a password, part of the login would pass for the host.
  if (!url || !/^https?:$/.test(url.protocol) || (url.pathname + url.search + url.hash).includes("@")) return undefined;
  const { protocol, hostname, username, password } = url;
  const place = `${hostname}:${portOf(url)}`;
  return {
    variable,
    origin: `${protocol}//${place}`,
    login: username ? `${decoded(username)}:${decoded(password)}` : undefined,
    withLogin: `${protocol}//${username && `${username}:${password}@`}${place}`,
  };
}

function isInRange(address: string, first: string, bits = isIP(first) === 4 ? 32 : 128): boolean {
  if (!isIP(address) || bits > (isIP(first) === 4 ? 32 : 128)) return false;
  const range = new BlockList();
  range.addSubnet(first, bits, familyOf(first));
  return range.check(address, familyOf(address));
}

/** An entry is `*`, a range, or an address or a domain with an optional port. A leading dot means subdomains only. */
function matches(entry: string, url: URL): boolean {
  const host = hostOf(url);
  const [, first = "", bits] = /^(.*)\/(\d+)$/.exec(entry) ?? [];
  if (isIP(first)) return isInRange(host, first, Number(bits));
  const [, name = entry, port] = isIP(entry) ? [] : (/^\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? []);
  if (port && port !== portOf(url)) return false;
  if (isIP(name)) return isInRange(host, name);
  const domain = domainToASCII(name.replace(/^\*?\./, ""));
  return entry === "*" || (!!domain && (host.endsWith(`.${domain}`) || (host === domain && !/^\*?\./.test(name))));
}

/** Undefined for a direct call, as one to loopback always is. Throws a RouteFailure if the variable names no proxy. */
export function proxyFor(url: URL): Proxy | undefined {
  const variable = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  if (!valueOf(variable) || url.hostname === "localhost") return undefined;
  const exceptions = `${LOOPBACK},${valueOf("NO_PROXY")}`.split(",");
  if (exceptions.some((entry) => matches(entry.trim(), url))) return undefined;
  const proxy = parseProxy(variable);
  if (proxy) return proxy;
  throw new RouteFailure(
    `was not called, as ${variable} is not the address of an HTTP or HTTPS proxy`,
    "Write it like http://user:password@proxy.example.com:3128, with the password's punctuation percent-encoded.",
  );
}

/** The proxies' passwords, in each form in which a program that was given them may print them. */
export const proxySecrets = (): string[] =>
  ["HTTPS_PROXY", "HTTP_PROXY"].flatMap((variable) => {
    const [, user, password] = /^(?:\w+:\/\/)?([^:]*):(?!\/\/)(.+)@/s.exec(valueOf(variable)) ?? [];
    if (!password) return [];
    return [Buffer.from(`${decoded(user)}:${decoded(password)}`).toString("base64"), password, decoded(password)];
  });

/** What a proxy did to a call: `what` goes on from the proxy's name. */
export const proxyFailure = ({ origin, variable }: Proxy, what: string, cause?: unknown): RouteFailure =>
  new RouteFailure(
    `was not reached, as the proxy ${origin} ${what}`,
    `Check ${variable}, or list the host in NO_PROXY.`,
    cause,
  );

export const proxyRefusal = (proxy: Proxy, status: number): RouteFailure =>
  proxyFailure(
    proxy,
    status === 407 || status === 401
      ? `${proxy.login ? "refused the login" : "wants a login"} (HTTP ${status})`
      : `${status < 500 ? "refused to" : "could not"} connect to it (HTTP ${status})`,
  );
