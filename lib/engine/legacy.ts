import type { NodeOf } from "@/lib/config/nodes";
import { withFlags } from "@/lib/values/flags";
import { type Value, object, unknown } from "@/lib/values/value";
import type { LegacyAttribute } from "./provider";
import { own } from "./schema";
import type { Connection, Session } from "./session";

/** Entries that answer for more names than they list, so that the extra ones reach no plan and no state. */
class OpenEntries extends Map<string, Value> {
  fallback?: (name: string) => Value | undefined;

  override get(name: string): Value | undefined {
    return super.get(name) ?? this.fallback?.(name);
  }
}

export const legacyAttributes = (
  { provider }: Connection,
  { resource }: NodeOf<"resource">,
): Readonly<Record<string, LegacyAttribute>> | undefined =>
  resource.mode === "managed" ? own(provider.legacyAttributes, resource.type) : undefined;

/** Lets expressions read the attributes of a provider's older releases, by whatever way the object reaches them. */
export function withLegacyAttributes(
  session: Session,
  connection: Connection,
  node: NodeOf<"resource">,
  value: Value,
): Value {
  const legacy = legacyAttributes(connection, node);
  if (!legacy || value.type.kind !== "object") return value;
  const known =
    value.kind === "object"
      ? value
      : object(Array.from(value.type.attributes, ([name, type]) => [name, unknown(type)] as const));
  const entries = new OpenEntries(known.entries);
  entries.fallback = (name) => {
    const attribute = own(legacy, name);
    if (!attribute) return undefined;
    const detail = `The provider has dropped ${node.resource.type}'s "${name}", which Plandock still reads. Use ${attribute.replacement} instead.`;
    session.report.warn(node.span, "Deprecated attribute", detail);
    return value.kind === "unknown" ? unknown() : withFlags(attribute.read(value), value);
  };
  return { ...known, entries };
}
