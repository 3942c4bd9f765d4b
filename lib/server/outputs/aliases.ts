import { z } from "zod";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Workspace } from "@/lib/server/database/generated/client";
import { Refusal, refuse } from "@/lib/server/errors";
import { advance } from "@/lib/server/runs/status";
import { backendNames } from "@/lib/state/backends";
import { parsePlace, type Place, placeKey, placeNamed, placeOf, placeText } from "@/lib/state/places";

type Admin = Grant<"workspace.settings">;

const MOST_ALIASES = 50;
/** PostgreSQL indexes no longer key. */
const MOST_BYTES = 2000;

export const aliasSchema = z.object({
  backend: z.enum(backendNames),
  settings: z.record(z.string().max(100), z.string().trim().max(MOST_BYTES)),
});

export type AliasListing = Place & Readonly<{ key: string }>;

export async function listAliases({ workspace }: Admin): Promise<AliasListing[]> {
  const aliases = await db().stateAlias.findMany({ where: { workspaceId: workspace.id }, orderBy: { place: "asc" } });
  return aliases.map(({ place }) => ({ ...parsePlace(place), key: place }));
}

/** Several workspaces may have the same one, since `../network/terraform.tfstate` means another state to each reader. */
export async function addAlias(grant: Admin, { backend, settings }: z.output<typeof aliasSchema>): Promise<void> {
  const place = placeOf(backend, (name) => settings[name]);
  if (typeof place === "string")
    throw new Refusal("invalid", `Give the ${place}${place === "address" ? " as a URL" : ""}.`, place);
  const alias = { workspaceId: grant.workspace.id, place: placeKey(place) };
  if (Buffer.byteLength(alias.place) > MOST_BYTES)
    refuse("too-large", `The settings may have ${MOST_BYTES} bytes in all.`);
  await transaction(async (tx) => {
    if (await tx.stateAlias.count({ where: alias })) refuse("conflict", "Those settings mean this workspace already.");
    if ((await tx.stateAlias.count({ where: { workspaceId: alias.workspaceId } })) >= MOST_ALIASES)
      refuse("conflict", `A workspace can stand for at most ${MOST_ALIASES} states.`);
    await tx.stateAlias.create({ data: alias });
    await audit(tx, grant, "outputs.map", placeText(place));
  });
}

export function removeAlias(grant: Admin, place: string): Promise<void> {
  const sourceId = grant.workspace.id;
  return transaction(async (tx) => {
    const { count } = await tx.stateAlias.deleteMany({ where: { workspaceId: sourceId, place } });
    if (count === 0) refuse("outdated", "That mapping has been removed already.");
    // A read that waits for the apply would fail halfway through it.
    const note = "Since this plan was made, an admin changed which settings mean a workspace that it reads.";
    for (const run of await tx.run.findMany({ where: { status: "planned", reads: { some: { sourceId } } } }))
      await advance(tx, run, "supersede", { note });
    await audit(tx, grant, "outputs.unmap", placeText(parsePlace(place)));
  });
}

/** After a rename, the configurations that read a workspace go on finding it under the name that they have. */
export async function keepFormerName(tx: Transaction, { id, name }: Workspace): Promise<void> {
  if ((await tx.outputShare.count({ where: { sourceId: id } })) === 0) return;
  const alias = { workspaceId: id, place: placeKey(placeNamed(name)) };
  await tx.stateAlias.upsert({ where: { workspaceId_place: alias }, create: alias, update: {} });
}
