import { isDeepStrictEqual } from "node:util";
import { inBatches } from "@/lib/server/database/batches";
import type { Transaction } from "@/lib/server/database/client";
import type { Prisma, Run } from "@/lib/server/database/generated/client";
import { inputsOf } from "@/lib/server/runs/inputs";
import type { Objection } from "./approval-rule";

// A request for changes is stored once. Which runs it holds for is worked out when asked, so the order in which those
// runs and the request were made does not matter.

const relative = {
  id: true,
  basedOnId: true,
  approvedBy: true,
  upload: { select: { manifestHash: true, editedRunId: true } },
  approvals: { select: { userId: true, createdAt: true } },
} as const;

type Relative = Prisma.RunGetPayload<{ select: typeof relative }>;

/** Runs by the hash of their files. */
type Family = Map<string, Relative[]>;

/** A run that went through the gate ended its change. What starts from it, as every new run may, is another change. */
const wasLetThrough = ({ approvedBy }: Relative): boolean => approvedBy.length > 0;

const parentsOf = (run: Relative): string[] =>
  wasLetThrough(run) ? [] : [run.basedOnId, run.upload.editedRunId].filter((id) => id !== null);

/** The given runs, the runs that they were made from, and every run with the same files as one of them, and so on. */
async function readFamily(tx: Transaction, workspaceId: string, runIds: readonly string[]): Promise<Family> {
  const family: Family = new Map();
  const seen = new Set<string>();
  for (let wanted = runIds; wanted.length > 0;) {
    const named = await inBatches(wanted, (ids) => tx.run.findMany({ where: { id: { in: ids } }, select: relative }));
    const hashes = new Set(named.filter((run) => !wasLetThrough(run)).map(({ upload }) => upload.manifestHash));
    const uploads = await inBatches([...hashes], (some) =>
      tx.upload.findMany({ where: { workspaceId, manifestHash: { in: some } }, select: { id: true } }),
    );
    const runs = await inBatches(uploads, (some) =>
      tx.run.findMany({ where: { uploadId: { in: some.map(({ id }) => id) } }, select: relative }),
    );
    for (const hash of hashes) family.set(hash, []);
    for (const run of runs) family.get(run.upload.manifestHash)!.push(run);
    for (const { id } of [...named, ...runs]) seen.add(id);
    wanted = [...new Set(runs.flatMap(parentsOf))].filter((id) => !seen.has(id));
  }
  return family;
}

/** The open requests for changes that hold for each of these runs, by its id, oldest first. */
export async function objectionsTo(
  tx: Transaction,
  runs: readonly Pick<Run, "id" | "status" | "workspaceId">[],
): Promise<Map<string, Objection[]>> {
  const waiting = runs.filter(({ status }) => status === "planned");
  const found = new Map(waiting.map(({ id }): [string, Objection[]] => [id, []]));
  // Few workspaces have a request, so a list of many runs does not ask about each.
  const all =
    waiting.length > 0 ? await tx.objection.findMany({ select: { run: { select: { workspaceId: true } } } }) : [];
  for (const workspaceId of new Set(all.map(({ run }) => run.workspaceId))) {
    const ids = waiting.flatMap((run) => (run.workspaceId === workspaceId ? run.id : []));
    if (ids.length === 0) continue;
    const open = await tx.objection.findMany({
      where: { run: { workspaceId } },
      include: { user: true, run: { select: { id: true, number: true, upload: { select: { manifestHash: true } } } } },
      orderBy: { id: "asc" },
    });
    const family = await readFamily(tx, workspaceId, ids);
    for (const { id, userId, user, reason, createdAt, run } of open) {
      const held = heldRuns(family, run.upload.manifestHash, { userId, createdAt });
      const objection = { id, userId, email: user.email, reason, madeOn: { id: run.id, number: run.number } };
      for (const runId of ids) if (held.has(runId)) found.get(runId)!.push(objection);
    }
  }
  return found;
}

/**
 * A request holds for every run of its files, then for the files of each run made from one of those, and so on. It
 * stops at files that its maker has approved since: those met the request, though the ones it was made on still do not.
 * Among runs of those first files, it spares only one that its maker has approved.
 */
function heldRuns(family: Family, files: string, request: Relative["approvals"][number]): Set<string> {
  const isAccepted = ({ approvals }: Relative): boolean =>
    approvals.some(({ userId, createdAt }) => userId === request.userId && createdAt > request.createdAt);
  const held = new Set<string>();
  const reached = new Set([files]);
  for (const hash of reached) {
    const twins = family.get(hash) ?? [];
    if (twins.length === 0 || (hash !== files && twins.some(isAccepted))) continue;
    for (const run of twins) if (!wasLetThrough(run) && !isAccepted(run)) held.add(run.id);
    for (const [other, runs] of family)
      if (runs.some((run) => parentsOf(run).some((id) => held.has(id)))) reached.add(other);
  }
  return held;
}

/** What a run asks for, beyond its files. */
function intentOf(run: Run): unknown {
  const { root, varFiles, variables } = inputsOf(run);
  return [root, varFiles, run.options, run.operation, new Map(variables.map(({ name, text }) => [name, text]))];
}

/**
 * What someone says of a run takes the place of their earlier requests about its files. A request about another plan of
 * them, such as a destroy, stays while that plan waits.
 */
export async function dropOwnObjections(tx: Transaction, userId: string, run: Run): Promise<void> {
  const { manifestHash } = await tx.upload.findUniqueOrThrow({ where: { id: run.uploadId } });
  const twins = { workspaceId: run.workspaceId, upload: { manifestHash } };
  const own = await tx.objection.findMany({ where: { userId, run: twins }, include: { run: true } });
  if (own.length === 0) return;
  const waiting = await tx.run.findMany({ where: { ...twins, status: "planned" } });
  const others = waiting.map(intentOf).filter((intent) => !isDeepStrictEqual(intent, intentOf(run)));
  const ended = own.filter((one) => !others.some((intent) => isDeepStrictEqual(intent, intentOf(one.run))));
  await tx.objection.deleteMany({ where: { id: { in: ended.map(({ id }) => id) } } });
}
