// Every settings form saves through here. A form is given the version of what it shows, and sends that back.
import { transaction, type Transaction } from "./database/client";
import { refuse } from "./errors";
import { NEW } from "./new-version";
import { keyedHash } from "./storage/vault";

/** A Grant fits this. One from a form has the version that the form was opened with; one from the API has none. */
export type Editor = Readonly<{ actor: unknown; version?: string }>;

/** The version that a form which stays open goes on with. */
export type Saved = Readonly<{ version: string }>;

/** What one form edits. */
export type Setting<Row> = Readonly<{
  /** The subject of a sentence, such as "The approval rule". */
  what: string;
  load(tx: Transaction): Promise<Row>;
  version(row: Row): string;
}>;

const withSortedKeys = (_key: string, value: unknown): unknown =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1)))
    : value;

/** Pages show a version, so pass a secret sealed: the version of its text would confirm a guess. */
export function versionOf(content: unknown): string {
  if (content === null || content === undefined) return NEW;
  return keyedHash(content instanceof Uint8Array ? content : `setting ${JSON.stringify(content, withSortedKeys)}`);
}

/** Loads a setting, and refuses if it is no longer as the form showed it. */
export async function loadUnchanged<Row>(tx: Transaction, editor: Editor, setting: Setting<Row>): Promise<Row> {
  const row = await setting.load(tx);
  const version = setting.version(row);
  if (editor.version === undefined || editor.version === version) return row;
  if (editor.version === NEW) refuse("conflict", `${setting.what} exists already, so nothing was saved.`);
  const how = version === NEW ? "been removed" : "changed";
  return refuse("outdated", `${setting.what} has ${how} since you opened this, so nothing was saved.`);
}

type Edit<Row> = Readonly<{
  write(tx: Transaction, row: Row): Promise<unknown>;
  /** The audit row, and whatever else follows. It is left out if `write` changed nothing. */
  onChange(tx: Transaction, before: Row, after: Row): Promise<unknown>;
}>;

export function editSetting<Row>(editor: Editor, setting: Setting<Row>, edit: Edit<Row>): Promise<Saved> {
  return transaction(async (tx) => {
    const before = await loadUnchanged(tx, editor, setting);
    await edit.write(tx, before);
    const after = await setting.load(tx);
    const version = setting.version(after);
    if (version !== setting.version(before)) await edit.onChange(tx, before, after);
    return { version };
  });
}
