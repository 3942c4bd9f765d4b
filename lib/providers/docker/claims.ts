import { claimTo, nameClaims } from "@/lib/providers/sdk/claims";
import { attribute, itemsOf } from "@/lib/providers/sdk/plain";
import type { Value } from "@/lib/values/value";

/** An object's name, a container's fixed addresses, and the host's ports that a container or a service publishes. */
export function claims(type: string, object: Value): string[] {
  const ofContainer = itemsOf(attribute(object, "ports")).map((port) => attribute(port, "external"));
  const ofService = itemsOf(attribute(object, "endpoint_spec"))
    .flatMap((endpoint) => itemsOf(attribute(endpoint, "ports")))
    .map((port) => attribute(port, "published_port"));
  const addresses = itemsOf(attribute(object, "networks_advanced"))
    .flatMap((network) => [attribute(network, "ipv4_address"), attribute(network, "ipv6_address")])
    .flatMap((address) => (address?.kind === "string" && address.value ? claimTo("address", address) : []));
  return [
    ...nameClaims(type, object),
    ...addresses,
    ...[...ofContainer, ...ofService].flatMap((port) => claimTo("port", port)),
  ];
}
