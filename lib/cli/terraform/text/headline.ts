import { paint } from "@/lib/cli/terminal";
import { formatAddress, formatModule } from "@/lib/config/addresses/address";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { followClauses } from "@/lib/review/diff/follows";
import { recordKey } from "@/lib/state/state";

const alarming = (text: string): string => paint(["bold", "red"], text);

function outcome({ action, reason, importId }: ResourceChange): string {
  if (action === "create") return "will be created";
  if (action === "read") return "will be read during apply";
  if (action === "update") return "will be updated in-place";
  if (action === "delete") return `will be ${alarming("destroyed")}`;
  if (action === "forget") return "will no longer be managed by Terraform, but will not be destroyed";
  if (action === "no-op") return importId === undefined ? "" : "will be imported";
  if (reason === "replace_because_tainted") return `is tainted, so must be ${alarming("replaced")}`;
  if (reason === "replace_by_request") return `will be ${alarming("replaced")}, as requested`;
  if (reason === "replace_by_triggers") return `will be ${alarming("replaced")} due to changes in replace_triggered_by`;
  return `must be ${alarming("replaced")}`;
}

function explanation({ reason, address, previousAddress }: ResourceChange): string | undefined {
  if (!reason) return undefined;
  const { key } = address;
  const repetition = { number: "does not use count", string: "does not use for_each" }[typeof key as string];
  switch (reason) {
    case "read_because_config_unknown":
      return "config refers to values not yet known";
    case "read_because_dependency_pending":
      return "depends on a resource or a module with changes pending";
    case "read_because_check_nested":
      return "config will be reloaded to verify a check block";
    case "delete_because_no_resource_config":
      return `because ${address.type}.${address.name} is not in configuration`;
    case "delete_because_no_move_target":
      return `because ${formatAddress(previousAddress ?? address)} was moved to ${formatAddress(address)}, which is not in configuration`;
    case "delete_because_no_module":
      return `because ${formatModule(address.module)} is not in configuration`;
    case "delete_because_wrong_repetition":
      return `because resource ${repetition ?? "uses count or for_each"}`;
    case "delete_because_enabled_false":
      return "because enabled is false";
    case "delete_because_count_index":
      return `because index [${key}] is out of range for count`;
    case "delete_because_each_key":
      return `because key [${JSON.stringify(key)}] is not in for_each map`;
  }
}

function notesOf(change: ResourceChange): string[] {
  const { action, previousAddress, importId, deposed } = change;
  const isImportedToo = importId !== undefined && action !== "no-op";
  const notes = [
    action === "forget" ? "destroy = false is set in the configuration" : explanation(change),
    ...followClauses(change),
    deposed && "left over from a partially-failed replacement of this instance",
    previousAddress && `moved from ${formatAddress(previousAddress)}`,
    isImportedToo && `imported from ${JSON.stringify(importId)}`,
  ].flatMap((note) => (note ? `(${note})` : []));
  const warning = paint("yellow", "Warning: this will destroy the imported resource");
  return isImportedToo && action.includes("delete") ? [...notes, warning] : notes;
}

/** The `# …` lines above a change. */
export function headline(change: ResourceChange): string {
  const { action, reason, follows, deposed, previousAddress, importId } = change;
  const name = paint("bold", recordKey(change));
  const verdict = outcome(change);
  if (!verdict) return `  # ${paint("bold", formatAddress(previousAddress!))} has moved to ${name}`;
  const hasNotes = action === "forget" || (reason ?? follows ?? deposed ?? previousAddress ?? importId) !== undefined;
  if (!hasNotes) return `  # ${name} ${verdict}`;
  // Terraform indents the two lines that say so by one space less when it forgets an object.
  return [`${name} ${verdict}`, ...notesOf(change)]
    .map((line, at) => `${action === "forget" && at < 2 ? " " : "  "}# ${line}`)
    .join("\n");
}
