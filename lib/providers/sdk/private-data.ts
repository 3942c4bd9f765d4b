import type { Stored } from "@/lib/engine/provider";

/** Facts about an object that are none of its attributes. They last as long as its record does. */
export type Notes = Readonly<Record<string, string>>;

/** The key under which a resource's `create`, `read` or `import` returns notes, beside the attributes. */
export const NOTES = Symbol("notes");

/** What the SDK keeps in a record's private data. Terraform and older releases wrote less of it, or none. */
export type PrivateData = Readonly<{
  /** State cannot tell a value that was configured from one that was computed, so this lists the former. */
  configured?: readonly string[];
  /** The `zeroCounts` arguments that were configured as 0. Any other 0 in state stands for null. */
  zeros?: readonly string[];
  notes?: Notes;
}>;

export const readPrivate = (stored: Pick<Stored, "private"> | undefined): PrivateData =>
  stored?.private ? (JSON.parse(Buffer.from(stored.private, "base64").toString()) ?? {}) : {};

export const writePrivate = (data: PrivateData): string => Buffer.from(JSON.stringify(data)).toString("base64");

export function withNotes(stored: Stored, notes: Notes | undefined): Stored {
  if (!notes) return stored;
  const data = readPrivate(stored);
  return { ...stored, private: writePrivate({ ...data, notes: { ...data.notes, ...notes } }) };
}
