import { groupBy } from "@/lib/collections/maps";
import { type InstanceAddress, resourceName } from "@/lib/config/addresses/address";
import type { InstanceKey } from "@/lib/config/addresses/pattern";
import type { ModuleTree } from "@/lib/config/module";
import type { Traversal } from "@/lib/language/traversals";
import { object, tuple, type Value } from "@/lib/values/value";

// What a reference gives where state has objects that the files do not declare, as after a move or a move-in.

export type AddressedValue = Readonly<{ address: InstanceAddress; value: Value }>;

/** A root block's instances, under the names that a reference to it starts with. */
export type StoredBlock = Readonly<{ names: readonly string[]; objects: readonly AddressedValue[] }>;

const namesAt = (address: InstanceAddress, depth: number): string[] =>
  address.module[depth] ? ["module", address.module[depth].name] : resourceName(address).split(".");

const keyAt = (address: InstanceAddress, depth: number): InstanceKey => (address.module[depth] ?? address).key;

/** `values` with one more, at a path of names. */
export function withValueAt(
  values: ReadonlyMap<string, Value>,
  [name, ...rest]: readonly string[],
  value: Value,
): Map<string, Value> {
  const old = values.get(name);
  const inner =
    rest.length > 0 ? object(withValueAt(old?.kind === "object" ? old.entries : new Map(), rest, value)) : value;
  return new Map(values).set(name, inner);
}

/** State has no outputs of a module, so a module instance's value is its resources. */
function instanceValue(objects: readonly AddressedValue[], depth: number): Value {
  if (!objects[0].address.module[depth]) return objects[0].value;
  let values = new Map<string, Value>();
  for (const block of groupBy(objects, ({ address }) => namesAt(address, depth + 1).join(".")).values())
    values = withValueAt(values, namesAt(block[0].address, depth + 1), blockValue(block, depth + 1));
  return object(values);
}

/** Indexes with gaps between them become an object's keys, which a number can index too. */
export function blockValue(objects: readonly AddressedValue[], depth = 0): Value {
  const instances = groupBy(objects, ({ address }) => keyAt(address, depth));
  const valueAt = (key: InstanceKey): Value => instanceValue(instances.get(key)!, depth);
  const keys = [...instances.keys()];
  if (keys.length === 1 && keys[0] === undefined) return valueAt(undefined);
  if (keys.every((_, index) => instances.has(index))) return tuple(keys.map((_, index) => valueAt(index)));
  return object(keys.map((key) => [String(key ?? ""), valueAt(key)] as const));
}

export function storedBlock(objects: readonly AddressedValue[], { root, steps }: Traversal): StoredBlock | undefined {
  const written = [root, ...steps.map((step) => (step.kind === "attribute" ? step.name : ""))];
  const own = objects.filter(({ address }) => namesAt(address, 0).every((name, at) => name === written[at]));
  return own.length > 0 ? { names: namesAt(own[0].address, 0), objects: own } : undefined;
}

/** Whether the files have the block, with the kind of key that state has. */
export function isDeclared({ names, objects }: StoredBlock, root: ModuleTree): boolean {
  if (names[0] === "module") return root.calls.has(names[1]);
  const resource = root.resources.get(names.join("."));
  const keyType = resource?.repetition
    ? { count: "number", for_each: "string" }[resource.repetition.kind]
    : "undefined";
  return !!resource && objects.every(({ address }) => typeof address.key === keyType);
}
