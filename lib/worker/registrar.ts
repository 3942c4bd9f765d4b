import type { Registrar } from "@/lib/jobs/hosts";
import type { Holders } from "@/lib/providers/docker/ownership/register";
import { db, type Transaction } from "@/lib/server/database/client";
import { readEndpoint } from "@/lib/server/hosts/connections";
import { claim, findHolders, type Holder } from "@/lib/server/ownership/holders";
import { share } from "@/lib/server/ownership/holdings";
import { mention, UNNAMED } from "@/lib/server/ownership/mentions";
import { underLease } from "@/lib/server/queue/leases";
import { inChild } from "./child";
import type { HeldLease } from "./held-lease";

const IDENTIFY_MINUTES = 0.1;

async function noteEngine(id: string, engineId: string): Promise<void> {
  await db().host.updateMany({
    where: { id, OR: [{ engineId: null }, { engineId: { not: engineId } }] },
    data: { engineId },
  });
}

async function identify(hostId: string): Promise<void> {
  const endpoint = await readEndpoint(hostId);
  const engineId = await inChild({ minutes: IDENTIFY_MINUTES }, (evaluator) => evaluator.engineId(endpoint)).catch(
    () => undefined,
  );
  if (engineId) await noteEngine(hostId, engineId);
}

/** Answers an evaluation's questions of who holds what. Only a run's can claim, and only its texts are opened for each reader. */
export function registrarFor(workspaceId: string | undefined, held?: HeldLease): Registrar {
  const persist: HeldLease["persist"] = held?.persist ?? ((work) => work());
  const identified = new Map<string, Promise<void>>();

  function summarize(holders: readonly Holder[] = []): Holders {
    const others = holders.filter((holder) => holder.workspaceId !== workspaceId);
    return {
      isOurs: others.length < holders.length,
      other: others[0] && (held ? mention(others[0]) : UNNAMED),
      isApplying: others.some(({ isApplying }) => isApplying),
    };
  }

  /** A name that is held on a host which no job has reached yet may be held here. Each such host is asked once. */
  async function lookUp(hostId: string, keys: readonly string[]): Promise<Map<string, Holder[]>> {
    const found = await findHolders(db(), hostId, keys);
    const unknown = [...found.values()]
      .flat()
      .flatMap(({ host }) => (host && host.id !== hostId && !host.engineId ? host.id : []));
    if (unknown.length === 0) return found;
    for (const id of unknown) if (!identified.has(id)) identified.set(id, identify(id));
    await Promise.all(identified.values());
    return findHolders(db(), hostId, keys);
  }

  function asHolder<Result>(work: (tx: Transaction, workspaceId: string) => Promise<Result>): Promise<Result> {
    if (!held || !workspaceId) throw new Error("Only an apply can claim a name.");
    return persist(() => underLease(held.lease, (tx) => work(tx, workspaceId)));
  }

  return {
    noteEngine: (hostId, engineId) => persist(() => noteEngine(hostId, engineId)),
    async holders(hostId, keys) {
      const found = await persist(() => lookUp(hostId, keys));
      return keys.map((key) => summarize(found.get(key)));
    },
    async claim(hostId, key, evicts) {
      const take = (): Promise<Holder[]> =>
        asHolder((tx, workspaceId) => claim(tx, { workspaceId, hostId }, key, evicts));
      const first = summarize(await take());
      if (!first.other) return first;
      await persist(() => lookUp(hostId, [key]));
      return summarize(await take());
    },
    share: (hostId, key, lasts) => asHolder((tx, workspaceId) => share(tx, { workspaceId, hostId }, key, lasts)),
  };
}
