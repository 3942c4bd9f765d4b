import { covers, parsePattern } from "@/lib/config/addresses/address";
import type { FileSet } from "@/lib/config/load/file-kinds";
import { fail } from "@/lib/hcl/diagnostic";
import { readStateFile } from "@/lib/state/file";
import { moveRecords } from "@/lib/state/move";
import { recordKey, type State, type StateRecord } from "@/lib/state/state";
import { isJsonObject } from "@/lib/values/json";
import type { StateEdit } from "./operation";

const HIGHEST_SERIAL = 1_000_000_000;
const IDENTIFIER = /^[\p{ID_Start}_][\p{ID_Continue}-]*$/u;

export type Edited = Readonly<{
  /** The state's serial is that of the version to be written. */
  state: State;
  /** The record that each one which moved was, by its new key. */
  origins: ReadonlyMap<string, StateRecord>;
}>;

const cannotMoveIn = (reason: string): never => fail(undefined, "The state cannot move in", reason);

/** Windows PowerShell writes `terraform state pull > FILE` in UTF-16. */
export const readUploadedState = (content: Uint8Array): State =>
  readStateFile(
    new TextDecoder(content[0] === 0xff ? "utf-16le" : content[0] === 0xfe ? "utf-16be" : "utf-8").decode(content),
  );

/** Docker would take a name or part of an id too, and that would hide whose object it is. */
function hasWholeId({ address: { mode, type }, attributes }: StateRecord): boolean {
  if (mode === "data" || !/^docker_(container|network|service|config|secret)$/.test(type)) return true;
  const pattern = type === "docker_container" ? /^[0-9a-f]{64}$/ : /^([0-9a-f]{64}|[0-9a-z]{25})$/;
  return isJsonObject(attributes) && typeof attributes.id === "string" && pattern.test(attributes.id);
}

function movedIn(current: State, content: Uint8Array): State {
  const incoming = readUploadedState(content);
  const { lineage, serial, records, outputs } = incoming;
  if (lineage !== current.lineage && current.records.size > 0)
    cannotMoveIn(
      "The file has another lineage: it is not a later state of what this workspace manages. Move it into an empty workspace.",
    );
  if (lineage === current.lineage && serial <= current.serial)
    cannotMoveIn(
      `The file has serial ${serial}, and the workspace is at ${current.serial} already. To go back to an earlier version, revert to it.`,
    );
  if (serial > HIGHEST_SERIAL || !/^[^\p{Cc}]{1,200}$/u.test(lineage))
    cannotMoveIn("The file's serial or lineage is not one that Terraform writes.");
  if (records.size + outputs.size + current.records.size === 0)
    cannotMoveIn("The file holds no resource and no output.");
  for (const [key, record] of records) {
    // No address could name such a resource, to move or forget it.
    if (!IDENTIFIER.test(record.address.name))
      cannotMoveIn(`${JSON.stringify(record.address.name)} is not a name that a resource can have.`);
    if (!hasWholeId(record)) cannotMoveIn(`The id of ${key} is not a whole Docker id.`);
  }
  return { ...incoming, serial: Math.max(serial, current.serial + 1) };
}

/** What an edit makes of a state. Throws a DiagnosticError. */
export function editState(current: State, edit: StateEdit, files: FileSet): Edited {
  if (edit.kind === "move-in") {
    const file = files.get(edit.path) ?? cannotMoveIn(`The upload has no file ${edit.path}.`);
    return { state: movedIn(current, file.content), origins: new Map() };
  }
  const before = [...current.records.values()];
  const pattern = parsePattern(edit.address);
  const others = before.filter(({ address }) => !covers(pattern, address));
  if (others.length === before.length) fail(undefined, "No such address", `The state has no ${edit.address}.`);

  const after = edit.kind === "move" ? moveRecords(before, edit.address, edit.to) : others;
  const origins = new Map(edit.kind === "move" ? after.map((record, index) => [recordKey(record), before[index]]) : []);
  for (const [key, origin] of origins) if (key === recordKey(origin)) origins.delete(key);
  if (edit.kind === "move" && origins.size === 0)
    fail(undefined, "Invalid target address", `${edit.address} is there already.`);
  const records = new Map(after.map((record) => [recordKey(record), record]));
  return { state: { ...current, serial: current.serial + 1, records }, origins };
}
