import { blockAddress } from "@/lib/config/addresses/address";
import type { Redacted } from "@/lib/secrets/redacted";
import { recordKey, type StateRecord } from "@/lib/state/state";
import { valueAt } from "@/lib/values/path";
import type { Value } from "@/lib/values/value";

/** The redacted form of a state record. */
export type ResourceView = Readonly<{
  key: string;
  block: string;
  mode: "managed" | "data";
  tainted: boolean;
  needs: readonly string[];
  attributes: Redacted;
}>;

const OWNED_TYPES = /^docker_(container|network|volume|service|config|secret)$/;

/** For the kinds of Docker object that only one workspace may hold. */
export function objectIdOf(type: string, resource: Value): string | undefined {
  const id = valueAt(resource, ["id"]);
  return OWNED_TYPES.test(type) && id?.kind === "string" ? `${type} ${id.value}` : undefined;
}

/** For an unencrypted column. A volume's id is its name, which may be secret. */
export const storedIdOf = (type: string, resource: Value): string | undefined =>
  type === "docker_volume" ? type : objectIdOf(type, resource);

export const viewResource = (record: StateRecord, attributes: Redacted): ResourceView => ({
  key: recordKey(record),
  block: blockAddress(record.address),
  mode: record.address.mode,
  tainted: record.tainted,
  needs: record.dependencies,
  attributes,
});
