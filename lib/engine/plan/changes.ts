import type { InstanceAddress } from "@/lib/config/addresses/address";
import type { Need, Upset } from "@/lib/engine/links/links";
import type { Json } from "@/lib/values/json";
import type { Path, Value } from "@/lib/values/value";

export type Action = "no-op" | "create" | "read" | "update" | "delete" | "delete-create" | "create-delete" | "forget";

/** Terraform's `action_reason`s. Only a plan made by OpenTofu has the last. */
export type Reason =
  | `replace_${"because_tainted" | "because_cannot_update" | "by_request" | "by_triggers"}`
  | `delete_because_${"no_resource_config" | "no_module" | "wrong_repetition" | "count_index" | "each_key" | "enabled_false" | "no_move_target"}`
  | `read_because_${"config_unknown" | "dependency_pending" | "check_nested"}`
  | "create_and_forget";

/** Why an object changes though its arguments need not: something has happened to an object that it uses. */
export type Follow = Readonly<{
  /** The argument that names the other object, and what that is: "network". */
  attribute: string;
  noun: string;
  need: Need;
  upset: Upset | "created" | "destroyed";
  /** The `recordKey` of the change that does it. Without one, it happened before this plan. */
  key?: string;
}>;

/** What an image's name meant when the plan was made. The apply runs that image, or fails before it changes anything. */
export type ImagePin = Readonly<{
  name: string;
  /** The registry's. */
  digest?: string;
  /** The host's, if it has the image already. */
  id?: string;
  /** It is what an earlier version ran, whatever the name means now. */
  isRecorded?: boolean;
  /** Neither the host nor the registry had it. */
  isMissing?: boolean;
  /** For a missing image: the id that the host had under its name, which the apply would not have taken. */
  passedOver?: string;
  /** Why no one could be asked. */
  unresolved?: string;
}>;

export type ResourceChange = Readonly<{
  address: InstanceAddress;
  deposed?: string;
  previousAddress?: InstanceAddress;
  /** As in a state record. */
  provider: string;
  action: Action;
  reason?: Reason;
  /** Null before a create and after a delete. Both carry every sensitive flag, the schema's included. */
  before: Value;
  after: Value;
  replacePaths: readonly Path[];
  /** The top-level arguments and blocks that the configuration sets. */
  configured: readonly string[];
  /** An encoded object of the arguments that are taken from state, and not from the files. */
  recorded?: Json;
  follows?: readonly Follow[];
  image?: ImagePin;
  importId?: string;
  isImportIdConcealed?: boolean;
}>;

export type OutputChange = Readonly<{
  name: string;
  action: "no-op" | "create" | "update" | "delete";
  before: Value;
  after: Value;
}>;
