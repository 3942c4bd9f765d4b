import { builtNames, keys } from "@/lib/providers/docker/ownership/names";
import type { StateRecord } from "@/lib/state/state";
import { isJsonObject } from "@/lib/values/json";

/** `isExclusive` is false for what several workspaces may hold at once. */
export type HeldName = Readonly<{ key: string; isExclusive: boolean }>;

/** What a record holds by name, and so on one engine only: a volume, or an image's names. */
export function heldNames({ address: { mode, type }, attributes }: StateRecord): HeldName[] {
  if (mode === "data" || !isJsonObject(attributes)) return [];
  const { id, name } = attributes;
  if (type === "docker_volume")
    return typeof id === "string" ? [{ key: keys.object(type, id), isExclusive: true }] : [];
  const managed = type === "docker_image" && typeof name === "string" ? [keys.image(name)] : [];
  return [...managed, ...builtNames(type, attributes).map(keys.builtImage)].map((key) => ({ key, isExclusive: false }));
}
