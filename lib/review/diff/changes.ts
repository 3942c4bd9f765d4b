import { blockAddress, formatAddress } from "@/lib/config/addresses/address";
import type { Action, OutputChange, Reason, ResourceChange } from "@/lib/engine/plan/changes";
import type { Names } from "@/lib/review/names";
import { objectIdOf } from "@/lib/review/resources";
import type { Redactor } from "@/lib/secrets/redact";
import { hashesIn } from "@/lib/secrets/redacted";
import { recordKey } from "@/lib/state/state";
import { quoteUnlessConcealed } from "@/lib/values/flags";
import { followNotes } from "./follows";
import type { IdNames } from "./ids";
import { type ChangeKind, countKinds, type KindCounts } from "./kinds";
import { type DiffRow, diffRows } from "./rows";

export type ChangeView = Readonly<{
  /** The instance's address, as in state. */
  key: string;
  /** The instance's node in the graph. */
  block: string;
  kind: ChangeKind;
  order?: "stops first" | "starts first" | "destroys first" | "creates first";
  movedFrom?: string;
  /** Sentences that say more than the rows can. */
  notes: readonly string[];
  rows: readonly DiffRow[];
  /** The names of the Docker objects whose ids are in the rows. */
  ids?: IdNames;
  /** The keyed hashes of the secrets that it ends with, which tell two changes apart and stay on the server. */
  secrets?: readonly string[];
  /** What the name of its image meant when it was planned. */
  imageDigest?: string;
  reason?: Reason;
}> &
  Names;

export type BlockChange = Pick<ChangeView, "key" | "block" | "kind" | keyof Names>;

/** `add`, `change` and `destroy` count as Terraform does: a replacement is one add and one destroy. */
export type Summary = Readonly<{
  add: number;
  change: number;
  destroy: number;
  kinds: KindCounts;
  /** The Docker objects that it takes over. */
  imports: readonly Readonly<{ address: string }>[];
}>;

const KINDS: Record<Action, ChangeKind> = {
  "no-op": "unchanged",
  create: "create",
  read: "read",
  update: "update",
  delete: "destroy",
  "delete-create": "replace",
  "create-delete": "replace",
  forget: "forget",
};

function orderOf({ action, address }: ResourceChange): ChangeView["order"] {
  const runs = /^docker_(container|service)$/.test(address.type);
  if (action === "delete-create") return runs ? "stops first" : "destroys first";
  if (action === "create-delete") return runs ? "starts first" : "creates first";
}

const REASONS: Readonly<Record<Reason, string | undefined>> = {
  // The rows say which attribute forces it.
  replace_because_cannot_update: undefined,
  replace_because_tainted: "It is tainted: an earlier apply did not finish making it.",
  replace_by_request: "Its replacement was asked for.",
  replace_by_triggers: "Something in its replace_triggered_by changes.",
  delete_because_no_resource_config: "It is no longer in the configuration.",
  delete_because_no_module: "Its module is no longer in the configuration.",
  delete_because_wrong_repetition: "Its block has changed how it uses count or for_each.",
  delete_because_count_index: "Its index is now past count.",
  delete_because_each_key: "Its key is no longer in for_each.",
  delete_because_enabled_false: "It is no longer enabled.",
  delete_because_no_move_target: "It was moved to an address that is not in the configuration.",
  read_because_config_unknown: "It is read during the apply, when its arguments are known.",
  read_because_dependency_pending: "It is read during the apply, after what it depends on has changed.",
  read_because_check_nested: "It is read again during the apply, for its check block.",
  create_and_forget: "The old object is forgotten, and not destroyed.",
};

export const isReason = (text?: string): text is Reason => Object.hasOwn(REASONS, text ?? "");

/** Enough to recognise what is being destroyed. */
const IDENTIFYING = ["name", "id", "input", "arn", "tags"];

function kindOf({ action, importId, previousAddress }: ResourceChange): ChangeKind {
  if (action !== "no-op") return KINDS[action];
  return importId !== undefined ? "import" : previousAddress ? "move" : "unchanged";
}

export function viewChange(change: ResourceChange, redact: Redactor): ChangeView {
  const { before, after, replacePaths, previousAddress, importId, reason } = change;
  const kind = kindOf(change);
  const featured = after.kind === "null" ? IDENTIFYING : change.configured;
  const result = redact.value(after, before);
  const notes = [
    previousAddress && `Moves from ${formatAddress(previousAddress)}.`,
    importId !== undefined && `Imports ${quoteUnlessConcealed(importId, [{ concealed: change.isImportIdConcealed }])}.`,
    change.deposed && "An earlier replacement left this old object behind.",
    kind === "forget" ? "It leaves the state, and is not destroyed." : reason && REASONS[reason],
    ...followNotes(change),
  ];
  return {
    key: recordKey(change),
    block: blockAddress(change.address),
    kind,
    order: orderOf(change),
    movedFrom: previousAddress && formatAddress(previousAddress),
    notes: notes.filter((note) => typeof note === "string"),
    rows: kind === "unchanged" ? [] : diffRows(redact.value(before, after), result, { replacePaths, featured }),
    secrets: hashesIn(result),
    imageDigest: change.image?.digest ?? change.image?.id,
    reason,
  };
}

export const viewOutputChange = ({ name, action, before, after }: OutputChange, redact: Redactor): ChangeView => ({
  key: `output.${name}`,
  block: `output.${name}`,
  kind: KINDS[action],
  notes: [],
  rows: diffRows(redact.value(before, after), redact.value(after, before), { name }),
  secrets: hashesIn(redact.value(after, before)),
});

export function summarize(changes: readonly ResourceChange[]): Summary {
  const kinds = countKinds(changes.map((change) => ({ kind: kindOf(change) })));
  const { create = 0, update = 0, replace = 0, destroy = 0 } = kinds;
  const imports = changes
    .filter(({ address, before, importId }) => importId !== undefined && objectIdOf(address.type, before))
    .map(({ address }) => ({ address: formatAddress(address) }));
  return {
    imports,
    add: create + replace,
    change: update,
    destroy: destroy + replace,
    kinds,
  };
}
