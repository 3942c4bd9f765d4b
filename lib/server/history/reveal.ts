import { z } from "zod";
import { decodeState } from "@/lib/jobs/state";
import { hashesIn, type Redacted } from "@/lib/secrets/redacted";
import type { Grant } from "@/lib/server/access/authorize";
import { allows } from "@/lib/server/access/permissions";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction } from "@/lib/server/database/client";
import { refuse } from "@/lib/server/errors";
import { readFull } from "@/lib/server/storage/blobs";
import { decodeRecord } from "@/lib/state/encoding";
import { isJsonObject, type Json, stringifyJson, toJson } from "@/lib/values/json";
import { findVersion } from "./versions";

/** An attribute of the resource at `address`, or without one an output. */
export const secretSchema = z.object({ address: z.string().max(2100).optional(), name: z.string().max(500) });

export const mayReveal = ({ role, workspace }: Grant<"workspace.read" | "workspace.reveal">): boolean =>
  role === "admin" || (workspace.allowsReveal && allows(role, "workspace.reveal"));

/** The names of the entries that hold a secret. */
export const secretNames = (entries: readonly (readonly [string, Redacted])[]): string[] =>
  entries.flatMap(([name, value]) => (hashesIn(value).length > 0 ? name : []));

async function readOutput(workspaceId: string, serial: number, name: string): Promise<Json | undefined> {
  const version = await findVersion(workspaceId, serial);
  const [outputs] = await readFull(version ? [version.outputsHash] : []);
  const value = decodeState({ lineage: "", serial, records: [], outputs }).outputs.get(name);
  return value && toJson(value);
}

async function readAttribute(workspaceId: string, key: string, name: string): Promise<Json | undefined> {
  const revision = await db().resourceRevision.findFirst({ where: { workspaceId, key, untilSerial: null } });
  const attributes = revision && decodeRecord(String((await readFull([revision.recordHash]))[0])).attributes;
  const stored = isJsonObject(attributes) && Object.hasOwn(attributes, name) ? attributes[name] : undefined;
  // State keeps an attribute that may have any type together with the one that it has.
  return stored && isJsonObject(stored) && Object.keys(stored).sort().join() === "type,value" ? stored.value : stored;
}

/** One value of the current state: a string as it is, and anything else as JSON. */
export async function revealSecret(
  grant: Grant<"workspace.reveal">,
  { address, name }: z.output<typeof secretSchema>,
): Promise<string> {
  if (!mayReveal(grant))
    refuse("forbidden", "This workspace lets only admins reveal a secret. An admin can change that in its settings.");
  const { id, serial } = grant.workspace;
  const value = await (address ? readAttribute(id, address, name) : readOutput(id, serial, name));
  if (value === undefined) refuse("not-found", "The workspace no longer has that value. Reload the page.");
  await transaction((tx) => audit(tx, grant, "secret.reveal", `${address ?? "output"}.${name}`));
  return typeof value === "string" && value ? value : stringifyJson(value);
}
