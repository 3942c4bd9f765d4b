import { db } from "@/lib/server/database/client";

export const PRESENCE_MS = 5000;

/** A time far ahead is as stale as one far behind: the clock has since been set back. */
const lately = () => ({ gte: new Date(Date.now() - 4 * PRESENCE_MS), lte: new Date(Date.now() + 4 * PRESENCE_MS) });

export async function announceWorker(id: string, slots: number): Promise<void> {
  const seenAt = new Date();
  await db().worker.upsert({ where: { id }, create: { id, slots, seenAt }, update: { seenAt } });
  await db().worker.deleteMany({ where: { NOT: { seenAt: lately() } } });
}

export async function retireWorker(id: string): Promise<void> {
  await db().worker.deleteMany({ where: { id } });
}

export async function liveWorkers(): Promise<{ count: number; slots: number }> {
  const { _count, _sum } = await db().worker.aggregate({
    where: { seenAt: lately() },
    _count: true,
    _sum: { slots: true },
  });
  return { count: _count, slots: _sum.slots ?? 0 };
}
