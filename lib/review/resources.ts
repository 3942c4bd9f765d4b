import { blockAddress } from "@/lib/config/address";
import { recordKey, type StateRecord } from "@/lib/state/state";
import type { Redacted } from "./redacted";

/** The redacted form of a state record. */
export type ResourceView = Readonly<{
  key: string;
  block: string;
  mode: "managed" | "data";
  tainted: boolean;
  needs: readonly string[];
  attributes: Redacted;
}>;

export const viewResource = (record: StateRecord, attributes: Redacted): ResourceView => ({
  key: recordKey(record),
  block: blockAddress(record.address),
  mode: record.address.mode,
  tainted: record.tainted,
  needs: record.dependencies,
  attributes,
});
