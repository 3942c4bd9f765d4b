// Only a run's gate can tell whom it waits for, so each function here reads a bounded number of gates.
import { z } from "zod";
import type { Actor, Grant } from "@/lib/server/access/authorize";
import { allows } from "@/lib/server/access/permissions";
import { db } from "@/lib/server/database/client";
import type { Prisma, Run } from "@/lib/server/database/generated/client";
import { SHORT_PAGE_SIZE } from "@/lib/server/paging";
import { runListing, type RunListing, toRunListing } from "@/lib/server/runs/listing";
import { tally, whyCannotApprove } from "./approval-rule";
import { idsToRead } from "./emergency";
import { type Gate, readGates, type WaitsFor, waitsFor } from "./gate";

/** How many gates to read, at most, for a page of Approvals and for each half of its badge. */
const [MOST_FOR_PAGE, MOST_FOR_BADGE] = [500, 60];

export type Waits = ReadonlyMap<string, WaitsFor | undefined>;

const waitsAt = (gates: readonly Gate[]): Waits => new Map(gates.map((gate) => [gate.run.id, waitsFor(gate)]));

/** What each of a page's runs waits for, by its id. */
export async function waitsOf(runs: readonly Pick<Run, "id" | "status">[]): Promise<Waits> {
  const ids = runs.flatMap(({ id, status }) => (status === "planned" ? id : []));
  return waitsAt(ids.length > 0 ? await readGates(db(), { id: { in: ids } }) : []);
}

function mayMoveForward(gate: Gate, { id, role }: Actor): boolean {
  if (gate.run.status !== "planned") return false;
  if (waitsFor(gate) === "exception") return allows(role, "workspace.except");
  const { ballot } = gate;
  const { required, counted, approvals, objections } = tally(ballot);
  const approved = approvals.some((approval) => approval.userId === id && !approval.void);
  if (counted < required && !approved && !whyCannotApprove(ballot, id)) return true;
  return (
    ballot.approverIds.includes(id) && (waitsFor(gate) === "apply" || objections.some(({ userId }) => userId === id))
  );
}

/** The workspaces in which `roleIn` lets this person approve. */
function approvableBy({ id, role }: Actor): Prisma.WorkspaceWhereInput {
  const asMember = { restricted: true, members: { some: { userId: id, role: "approver" as const } } };
  if (role === "admin") return { archived: false };
  return { archived: false, OR: allows(role, "run.approve") ? [{ restricted: false }, asMember] : [asMember] };
}

type Place = Pick<Run, "id" | "createdAt">;

/** A place in the list of waiting runs, as a page's address has it. What is no such place means the start. */
export const placeSchema = z
  .string()
  .regex(/^\d{1,14}_[\w-]{1,64}$/)
  .transform((text): Place => ({ createdAt: new Date(parseInt(text)), id: text.slice(text.indexOf("_") + 1) }))
  .optional()
  .catch(undefined);

const placeText = ({ id, createdAt }: Place): string => `${createdAt.getTime()}_${id}`;

const laterThan = ({ id, createdAt }: Place): Prisma.RunWhereInput => ({
  createdAt: { gte: createdAt },
  NOT: { createdAt, id: { lte: id } },
});

/** `next` is where to go on from, unless no waiting run is left. */
type Found = Readonly<{ gates: Gate[]; next?: Place }>;

/** Up to a page of the runs that this person could approve, apply, grant an exception for or lift a request on. */
async function findMovable(actor: Actor, wanted: Prisma.RunWhereInput, most: number, start?: Place): Promise<Found> {
  const gates: Gate[] = [];
  // The first step is nearly always enough.
  for (let [after, read, step] = [start, 0, SHORT_PAGE_SIZE]; ; step = Math.min(2 * step, most - read)) {
    const found = await db().run.findMany({
      where: { status: "planned", workspace: approvableBy(actor), AND: [wanted, after ? laterThan(after) : {}] },
      select: { id: true, createdAt: true },
      orderBy: [{ createdAt: "asc" }, { id: "asc" }],
      take: step + 1,
    });
    if (found.length === 0) return { gates };
    const places = found.slice(0, step);
    const all = await readGates(db(), { id: { in: places.map(({ id }) => id) } });
    for (const place of places) {
      if (gates.length === SHORT_PAGE_SIZE) return { gates, next: after };
      const gate = all.find(({ run }) => run.id === place.id);
      if (gate && mayMoveForward(gate, actor)) gates.push(gate);
      after = place;
    }
    read += step;
    if (found.length <= step) return { gates };
    if (gates.length === SHORT_PAGE_SIZE || read >= most) return { gates, next: after };
  }
}

/** Unread emergency rollbacks come first, and then the oldest. With `mayBeMore`, not every waiting run was looked at. */
export type Waiting = Readonly<{ ids: readonly string[]; waits: Waits; mayBeMore: boolean }>;

/** For the badge. Runs that someone has started or approved seldom wait for them, so those are looked at last. */
export async function findWaiting(grant: Grant<"server.read">): Promise<Waiting> {
  const { id } = grant.actor;
  const own = { OR: [{ createdById: id }, { approvals: { some: { userId: id } } }] };
  const others = { OR: [{ createdById: null }, { createdById: { not: id } }], approvals: { none: { userId: id } } };
  const parts = [await findMovable(grant.actor, others, MOST_FOR_BADGE)];
  if (parts[0].gates.length < SHORT_PAGE_SIZE || !parts[0].next)
    parts.push(await findMovable(grant.actor, own, MOST_FOR_BADGE));
  const gates = parts.flatMap(({ gates }) => gates).sort((one, other) => +one.run.createdAt - +other.run.createdAt);
  return {
    ids: [...(await idsToRead(grant)), ...gates.map(({ run }) => run.id)],
    waits: waitsAt(gates),
    mayBeMore: parts.some(({ next }) => next),
  };
}

export const countText = ({ ids, mayBeMore }: Waiting): string =>
  ids.length > 0 || mayBeMore ? `${ids.length}${mayBeMore ? "+" : ""}` : "";

/** In the order given. */
export async function listRunsById(ids: readonly string[]): Promise<RunListing[]> {
  if (ids.length === 0) return [];
  const runs = await db().run.findMany({ where: { id: { in: [...ids] } }, include: runListing });
  return runs.sort((one, other) => ids.indexOf(one.id) - ids.indexOf(other.id)).map(toRunListing);
}

/** A page of Approvals, oldest first. The first begins with the emergency rollbacks that this person could read. */
export async function runsWaitingFor(
  grant: Grant<"server.read">,
  after?: Place,
): Promise<Readonly<{ runs: RunListing[]; waits: Waits; next?: string }>> {
  const { gates, next } = await findMovable(grant.actor, {}, MOST_FOR_PAGE, after);
  const ids = [...(after ? [] : await idsToRead(grant)), ...gates.map(({ run }) => run.id)];
  return { runs: await listRunsById(ids), waits: waitsAt(gates), next: next && placeText(next) };
}
