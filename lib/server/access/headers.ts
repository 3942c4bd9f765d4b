import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import ipaddr from "ipaddr.js";

/** `secureRequest` sets these two on every request, over whatever the client sent. */
export const CLIENT_ADDRESS_HEADER = "x-plandock-client";
export const PATH_HEADER = "x-plandock-path";

/** Each proxy appends the address that it saw, so the client's is the last that is not a trusted proxy's. */
export function clientAddress({ socket, headersDistinct }: IncomingMessage, trustedProxies: readonly string[]): string {
  const ranges = { proxy: trustedProxies.map((range) => ipaddr.parseCIDR(range)) };
  const isProxy = (hop: string): boolean =>
    ipaddr.isValid(hop) && ipaddr.subnetMatch(ipaddr.process(hop), ranges) === "proxy";
  const hops = [...(headersDistinct["x-forwarded-for"]?.join().match(/[^\s,]+/g) ?? []), socket.remoteAddress ?? ""];
  return hops.findLast((hop) => !isProxy(hop)) ?? hops[0];
}

export function secureRequest(
  request: IncomingMessage,
  response: ServerResponse,
  { dev, trustedProxies }: Readonly<{ dev: boolean; trustedProxies: readonly string[] }>,
): void {
  const policy = [
    "default-src 'self'",
    `script-src 'self' 'nonce-${randomBytes(16).toString("base64")}'${dev ? " 'unsafe-eval'" : ""}`,
    // The graph and the editor position things with inline styles.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; ");

  // Next reads the nonce for its scripts from the request.
  request.headers["content-security-policy"] = policy;
  request.headers[CLIENT_ADDRESS_HEADER] = clientAddress(request, trustedProxies);
  request.headers[PATH_HEADER] = request.url;
  response.setHeader("Content-Security-Policy", policy);
  response.setHeader("X-Content-Type-Options", "nosniff");
  response.setHeader("Referrer-Policy", "same-origin");
}

/** Cookies go along with any site's requests, so a change that a browser asks for must come from a page of ours. */
export function isCrossSite({ method, headers }: IncomingMessage): boolean {
  const fromBrowser = headers.origin ?? (headers.authorization ? undefined : headers.cookie);
  if (method === "GET" || method === "HEAD" || fromBrowser === undefined) return false;
  return URL.parse(headers.origin ?? "")?.host !== (headers["x-forwarded-host"] ?? headers.host);
}
