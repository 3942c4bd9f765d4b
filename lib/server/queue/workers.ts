import { db } from "@/lib/server/database/client";

export const PRESENCE_MS = 5000;

const silentSince = (): Date => new Date(Date.now() - 4 * PRESENCE_MS);

export async function announceWorker(id: string, slots: number): Promise<void> {
  const seenAt = new Date();
  await db().worker.upsert({ where: { id }, create: { id, slots, seenAt }, update: { seenAt } });
  await db().worker.deleteMany({ where: { seenAt: { lt: silentSince() } } });
  // A web process that died has left these behind.
  await db().question.deleteMany({ where: { createdAt: { lt: new Date(Date.now() - 600_000) } } });
}

export async function retireWorker(id: string): Promise<void> {
  await db().worker.deleteMany({ where: { id } });
}

export async function liveWorkers(): Promise<{ count: number; slots: number }> {
  const { _count, _sum } = await db().worker.aggregate({
    where: { seenAt: { gte: silentSince() } },
    _count: true,
    _sum: { slots: true },
  });
  return { count: _count, slots: _sum.slots ?? 0 };
}
