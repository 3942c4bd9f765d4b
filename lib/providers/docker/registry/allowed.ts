import ipaddr from "ipaddr.js";
import type { DockerEndpoint } from "@/lib/providers/docker/connection/access";
import { dockerHub, registryOf } from "@/lib/providers/docker/image/reference";
import { failCall } from "@/lib/providers/sdk/validation";

export function isAllowed({ allowedRegistries }: DockerEndpoint, host: string): boolean {
  const isHub = registryOf(host) === dockerHub || host === "auth.docker.io";
  return !allowedRegistries || isHub || allowedRegistries.some((allowed) => registryOf(allowed) === host);
}

export const failHost = (host: string): never =>
  failCall(
    "Registry not allowed",
    `The server does not contact ${host}. An admin can add it to the registries under Settings.`,
  );

export function requireAllowed(endpoint: DockerEndpoint, host: string): void {
  if (!isAllowed(endpoint, host)) failHost(host);
}

/** A registry may send the server on to an unlisted address on the internet, or on its own kind of private network. */
export function mayRedirect(from: string, to: string): boolean {
  const [source, target] = [from, to].map((address) => ipaddr.isValid(address) && ipaddr.process(address).range());
  return target === "unicast" || (target === source && (target === "private" || target === "loopback"));
}
