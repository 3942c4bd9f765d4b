import type { InstanceAddress } from "@/lib/config/addresses/address";
import type { Path, Value } from "@/lib/values/value";

export type Action = "no-op" | "create" | "read" | "update" | "delete" | "delete-create" | "create-delete" | "forget";

export type ResourceChange = Readonly<{
  address: InstanceAddress;
  deposed?: string;
  previousAddress?: InstanceAddress;
  /** As in a state record. */
  provider: string;
  action: Action;
  /** Terraform's `action_reason`, such as `replace_because_tainted`. */
  reason?: string;
  /** Null before a create and after a delete. Both carry every sensitive flag, the schema's included. */
  before: Value;
  after: Value;
  replacePaths: readonly Path[];
  /** The top-level arguments and blocks that the configuration sets. */
  configured: readonly string[];
  importId?: string;
  isImportIdConcealed?: boolean;
}>;

export type OutputChange = Readonly<{
  name: string;
  action: "no-op" | "create" | "update" | "delete";
  before: Value;
  after: Value;
}>;
