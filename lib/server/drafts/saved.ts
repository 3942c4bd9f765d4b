// A draft is kept here, encrypted, and never in the browser's storage: any part of it may be a secret.
import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Grant } from "@/lib/server/access/authorize";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Run, SavedDraft } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { sealJson, unsealJson } from "@/lib/server/storage/vault";
import { contentSchema, type DraftContent, entryKeySchema, type TypedValue } from "./content";

const KEPT_DAYS = 30;
const MOST_DRAFTS = 20;

type Planner = Grant<"workspace.plan">;

export const savingSchema = z.object({
  entry: entryKeySchema,
  /** The version that the page last loaded or saved. */
  version: z.string().optional(),
  pageId: z.string().max(100),
  /** Saves over what another page has made of the draft. */
  overwrites: z.boolean().default(false),
  content: contentSchema,
});

const owner = ({ workspace, actor }: Planner): Pick<SavedDraft, "workspaceId" | "userId"> => ({
  workspaceId: workspace.id,
  userId: actor.id,
});

const oldestKept = (): Date => new Date(Date.now() - KEPT_DAYS * 86_400_000);

export const contentOf = ({ sealed }: SavedDraft): DraftContent => unsealJson(sealed);

/** Newest first. */
export const listDrafts = (grant: Planner): Promise<SavedDraft[]> =>
  db().savedDraft.findMany({
    where: { ...owner(grant), updatedAt: { gt: oldestKept() } },
    orderBy: { updatedAt: "desc" },
  });

const findDraft = (tx: Transaction, grant: Planner, entry: string): Promise<SavedDraft | null> =>
  tx.savedDraft.findFirst({ where: { ...owner(grant), entry } });

/** A secret that was typed goes back to no page, not even its author's. */
export const withoutSecrets = (content: DraftContent): DraftContent => ({
  ...content,
  typed: content.typed.map((value) => (value.secret && value.text ? { ...value, text: undefined } : value)),
});

function secretsOf(draft: SavedDraft | null): (name: string) => TypedValue | undefined {
  const typed = new Map((draft ? contentOf(draft).typed : []).map((value) => [value.name, value]));
  return (name) => (typeof typed.get(name)?.text === "string" ? typed.get(name) : undefined);
}

/** The secrets that a page knows of only by their names. */
export async function keptValues(grant: Planner, entry: string, names: readonly string[]): Promise<TypedValue[]> {
  const secretOf = secretsOf(names.length > 0 ? await findDraft(db(), grant, entry) : null);
  return names.map(
    (name) => secretOf(name) ?? refuse("conflict", `The draft that had the value of ${name} is gone. Type it again.`),
  );
}

export function saveDraft(
  grant: Planner,
  { entry, version: known, pageId, overwrites, content }: z.output<typeof savingSchema>,
): Promise<Pick<SavedDraft, "version">> {
  return transaction(async (tx) => {
    await tx.savedDraft.deleteMany({ where: { updatedAt: { lte: oldestKept() } } });
    const stored = await findDraft(tx, grant, entry);
    // A page whose last save got no answer does not know that save's version.
    if (!overwrites && stored?.version !== known && stored?.pageId !== pageId)
      refuse("outdated", `This draft has been ${stored ? "changed" : "planned or dropped"} on another page.`);
    if (!stored && (await tx.savedDraft.count({ where: owner(grant) })) >= MOST_DRAFTS)
      refuse("too-large", `You have ${MOST_DRAFTS} drafts in this workspace. Drop one to keep another.`);

    const secretOf = secretsOf(stored);
    const typed = content.typed.map((value) =>
      value.text === undefined ? { ...value, text: secretOf(value.name)?.text, secret: true } : value,
    );
    const data = { sealed: sealJson({ ...content, typed }), version: randomUUID(), pageId };
    const key = { ...owner(grant), entry };
    await tx.savedDraft.upsert({ where: { workspaceId_userId_entry: key }, create: { ...key, ...data }, update: data });
    return { version: data.version };
  });
}

export async function deleteDraft(tx: Transaction, grant: Planner, entry: string, version?: string): Promise<void> {
  await tx.savedDraft.deleteMany({ where: { ...owner(grant), entry, version } });
}

export const dropDraft = (grant: Planner, entry: string): Promise<void> =>
  transaction((tx) => deleteDraft(tx, grant, entry));

/** Deletes everyone's drafts that were made from a run that has just been purged, or from its files. */
export async function purgeDrafts(tx: Transaction, { id, workspaceId, uploadId: own }: Run): Promise<void> {
  for (const draft of await tx.savedDraft.findMany({ where: { workspaceId } })) {
    const { basedOnId, uploadId } = contentOf(draft);
    const isPurged =
      uploadId && (uploadId === own || (await tx.upload.count({ where: { id: uploadId, purged: true } })));
    if (basedOnId === id || isPurged)
      await tx.savedDraft.deleteMany({ where: { workspaceId, userId: draft.userId, entry: draft.entry } });
  }
}
