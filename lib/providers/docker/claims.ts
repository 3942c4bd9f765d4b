import { claimTo, nameClaims } from "@/lib/providers/sdk/claims";
import { attribute, itemsOf } from "@/lib/providers/sdk/plain";
import type { Value } from "@/lib/values/value";

/** An object's name, and the host's ports that a container or a service publishes. */
export function claims(type: string, object: Value): string[] {
  const ofContainer = itemsOf(attribute(object, "ports")).map((port) => attribute(port, "external"));
  const ofService = itemsOf(attribute(object, "endpoint_spec"))
    .flatMap((endpoint) => itemsOf(attribute(endpoint, "ports")))
    .map((port) => attribute(port, "published_port"));
  return [...nameClaims(type, object), ...[...ofContainer, ...ofService].flatMap((port) => claimTo("port", port))];
}
