import { formatAddress, type InstanceAddress } from "@/lib/config/addresses/address";
import type { Json } from "@/lib/values/json";
import type { Path, Value } from "@/lib/values/value";

/** One real object. A record that did not change is the same object, and encodes to the same text, in the next state. */
export type StateRecord = Readonly<{
  address: InstanceAddress;
  /** Set on an old object that a create-before-destroy replacement has not yet removed. */
  deposed?: string;
  /** As in Terraform's state file: `provider["registry.terraform.io/kreuzwerker/docker"].alias`, with `["key"]` after it under `for_each`. */
  provider: string;
  schemaVersion: number;
  attributes: Json;
  /** The attributes are strings by dotted path, as Terraform 0.11 wrote them. Only a plugin can read those. */
  isFlat?: true;
  /** A set with sensitive elements is listed whole, as Terraform has it, and then each of those elements. */
  sensitivePaths: readonly Path[];
  /** For each sensitive path, which of its steps are keys of a map. Terraform's file tells those from attributes. */
  mapKeySteps?: readonly (readonly number[])[];
  /** What Plandock hides. Terraform's file has no place for these, so a record that was read from one has none. */
  concealedPaths?: readonly Path[];
  private?: string;
  tainted: boolean;
  createBeforeDestroy: boolean;
  /** Block addresses. */
  dependencies: readonly string[];
  /** The run that last created or updated the object. */
  writtenBy?: string;
}>;

export type CheckStatus = "pass" | "fail" | "error" | "unknown";

/** How the conditions of one block came out, for each of its instances. */
export type CheckResult = Readonly<{
  kind: "resource" | "output" | "check" | "var";
  /** The block, such as `check.health` or `module.db.output.url`. */
  address: string;
  status: CheckStatus;
  objects: readonly Readonly<{ address: string; status: CheckStatus; messages: readonly string[] }>[];
}>;

export type State = Readonly<{
  lineage: string;
  serial: number;
  /** By `recordKey`. */
  records: ReadonlyMap<string, StateRecord>;
  outputs: ReadonlyMap<string, Value>;
  checks?: readonly CheckResult[];
}>;

export const recordKey = ({ address, deposed }: Pick<StateRecord, "address" | "deposed">): string =>
  deposed ? `${formatAddress(address)} (deposed object ${deposed})` : formatAddress(address);

export const emptyState = (lineage: string): State => ({ lineage, serial: 0, records: new Map(), outputs: new Map() });
