import { type Actor, type Grant, visibleTo } from "@/lib/server/access/authorize";
import { allows } from "@/lib/server/access/permissions";
import { db } from "@/lib/server/database/client";
import type { Prisma } from "@/lib/server/database/generated/client";
import { runListing, type RunListing, toRunListing } from "@/lib/server/runs/listing";
import { tally, whyCannotApprove } from "./approval-rule";
import { idsToRead } from "./emergency";
import { type Gate, readGates, type WaitsFor, waitsFor } from "./gate";

async function waitingGates(workspace: Prisma.WorkspaceWhereInput): Promise<Gate[]> {
  const where = { status: "planned", workspace } as const;
  // Every page asks, and Prisma queries each included table even when no run matches.
  return (await db().run.findFirst({ where, select: { id: true } })) ? readGates(db(), where) : [];
}

/** What each waiting run of these workspaces waits for, by its id. */
export const waitsIn = async (workspace: Prisma.WorkspaceWhereInput): Promise<Map<string, WaitsFor | undefined>> =>
  new Map((await waitingGates(workspace)).map((gate) => [gate.run.id, waitsFor(gate)]));

/** In the grant's workspace, or in all that the actor may see. */
export const listWaits = (grant: Grant<"server.read" | "workspace.read">): Promise<Map<string, WaitsFor | undefined>> =>
  waitsIn("workspace" in grant ? { id: grant.workspace.id } : visibleTo(grant.actor));

function mayMoveForward(gate: Gate, { id, role }: Actor): boolean {
  if (waitsFor(gate) === "exception") return allows(role, "workspace.except");
  const { ballot } = gate;
  const { required, counted, approvals, objections } = tally(ballot);
  const approved = approvals.some((approval) => approval.userId === id && !approval.void);
  if (counted < required && !approved && !whyCannotApprove(ballot, id)) return true;
  return (
    ballot.approverIds.includes(id) && (waitsFor(gate) === "apply" || objections.some(({ userId }) => userId === id))
  );
}

/** The runs that this person could approve, apply, grant an exception for or lift a request on, and the emergency rollbacks that they could read. */
export async function idsWaitingFor(grant: Grant<"server.read">): Promise<string[]> {
  const gates = await waitingGates({ ...visibleTo(grant.actor), archived: false });
  const movable = gates.filter((gate) => mayMoveForward(gate, grant.actor));
  return [...(await idsToRead(grant)), ...movable.map(({ run }) => run.id)];
}

/** Oldest first. */
export async function runsWaitingFor(grant: Grant<"server.read">): Promise<RunListing[]> {
  const waiting = new Set(await idsWaitingFor(grant));
  if (waiting.size === 0) return [];
  const runs = await db().run.findMany({
    where: { OR: [{ status: "planned" }, { emergencyReason: { not: null }, emergencyReadBy: null }] },
    include: runListing,
    orderBy: { createdAt: "asc" },
  });
  return runs.filter(({ id }) => waiting.has(id)).map(toRunListing);
}
