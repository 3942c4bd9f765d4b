import type { GraphNode } from "@/lib/config/graph/nodes";
import type { Execution } from "@/lib/engine/execution";
import type { LegacyAttribute } from "@/lib/engine/provider";
import { own } from "@/lib/engine/schema/schema";
import type { Span } from "@/lib/hcl/source";
import { withFlags } from "@/lib/values/flags";
import { object, unknown, type Value } from "@/lib/values/value";
import type { Instance } from "./purpose";

/** Entries that answer for more names than they list, so that the extra ones reach no plan and no state. */
class OpenEntries extends Map<string, Value> {
  fallback?: (name: string) => Value | undefined;

  override get(name: string): Value | undefined {
    return super.get(name) ?? this.fallback?.(name);
  }
}

type LegacyAttributes = Readonly<Record<string, LegacyAttribute>>;

export const legacyAttributes = ({
  connection,
  address,
}: Pick<Instance, "connection" | "address">): LegacyAttributes | undefined =>
  address.mode === "managed" ? own(connection.provider.legacyAttributes, address.type) : undefined;

/** By resource and attribute, a place that reads it in plain sight. Failing that, the warning points at the resource. */
const uses = new WeakMap<GraphNode, Map<string, Span>>();

export function noteLegacyUse(node: GraphNode, name: string, span: Span): void {
  uses.set(node, (uses.get(node) ?? new Map()).set(name, span));
}

/** Lets expressions read the attributes of a provider's older releases, by whatever way the object reaches them. */
export function answeringLegacy(
  value: Value,
  legacy: LegacyAttributes | undefined,
  onRead?: (name: string, attribute: LegacyAttribute) => void,
): Value {
  if (!legacy || value.type.kind !== "object") return value;
  const known =
    value.kind === "object"
      ? value
      : object(Array.from(value.type.attributes, ([name, type]) => [name, unknown(type)] as const));
  const entries = new OpenEntries(known.entries);
  entries.fallback = (name) => {
    const attribute = own(legacy, name);
    if (!attribute) return undefined;
    onRead?.(name, attribute);
    return value.kind === "unknown" ? unknown() : withFlags(attribute.read(value), value);
  };
  return { ...known, entries };
}

/** As `answeringLegacy`, with a warning for each such attribute that is read before the apply. */
export function withLegacyAttributes({ report }: Execution, instance: Instance, value: Value): Value {
  const { node, scope } = instance;
  if (!instance.connection.provider.legacyAttributes) return value;
  return answeringLegacy(value, legacyAttributes(instance), (name, { replacement }) => {
    const detail = `The provider has dropped ${node.resource.type}'s "${name}", which Plandock still reads. Use ${replacement} instead.`;
    if (scope.phase !== "apply") report.warn(uses.get(node)?.get(name) ?? node.span, "Deprecated attribute", detail);
  });
}
