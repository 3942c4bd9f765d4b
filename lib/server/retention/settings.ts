import { z } from "zod";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import { editSetting, type Saved, type Setting, versionOf } from "@/lib/server/editing";
import { refuse } from "@/lib/server/errors";
import { enqueue } from "@/lib/server/queue/jobs";

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

type Admin = Grant<"server.settings">;

const whole = (most: number, error: string) => z.coerce.number({ error }).int(error).min(1, error).max(most, error);

export const retentionSchema = z.object({
  isOn: z.boolean(),
  runDays: whole(3650, "Keep them for a whole number of days, from 1 to 3650."),
  // A blob is stored before the row that names it, so it must outlast the slowest upload.
  blobHours: whole(8760, "Wait for a whole number of hours, from 1 to 8760."),
});

export type Retention = z.output<typeof retentionSchema>;

/** What the last clean-up did. `unusedBytes` were found unused too lately to be deleted. */
export type CleanUp = Readonly<{ at: string; runs: number; freedBytes: number; unusedBytes: number }>;

const DEFAULTS = { runDays: 90, blobHours: 24 };
const [POLICY, LAST] = ["retention", "retention-last"];

async function read<Value>(tx: Transaction, name: string): Promise<Value | undefined> {
  const setting = await tx.setting.findUnique({ where: { name } });
  return setting ? JSON.parse(setting.value) : undefined;
}

async function store(tx: Transaction, name: string, content: unknown): Promise<void> {
  const value = JSON.stringify(content);
  await tx.setting.upsert({ where: { name }, create: { name, value }, update: { value } });
}

/** A database from before there was retention has no such setting, and so deletes nothing. */
export const readRetention = async (tx: Transaction = db()): Promise<Retention> =>
  (await read<Retention>(tx, POLICY)) ?? { isOn: false, ...DEFAULTS };

/** For a database that has just been made. */
export const startRetention = (tx: Transaction): Promise<void> => store(tx, POLICY, { isOn: true, ...DEFAULTS });

export const recordCleanUp = (tx: Transaction, result: CleanUp): Promise<void> => store(tx, LAST, result);

export const readLastCleanUp = (tx: Transaction = db()): Promise<CleanUp | undefined> => read(tx, LAST);

const isCleaning = async (tx: Transaction): Promise<boolean> =>
  (await tx.queuedJob.count({ where: { kind: "retention" } })) > 0;

const setting: Setting<Retention> = { what: "Retention", load: readRetention, version: versionOf };

export type RetentionView = Retention & Readonly<{ version: string; last?: CleanUp; isCleaning: boolean }>;

export async function describeRetention(_grant: Admin): Promise<RetentionView> {
  // Read first: a page stops asking once a clean-up has ended, so it must then have the result.
  const isUnderWay = await isCleaning(db());
  const retention = await readRetention();
  const last = await readLastCleanUp();
  return { ...retention, version: setting.version(retention), last, isCleaning: isUnderWay };
}

export const setRetention = (grant: Admin, retention: Retention): Promise<Saved> =>
  editSetting(grant, setting, {
    write: (tx) => store(tx, POLICY, retention),
    async onChange(tx) {
      // A clean-up that is under way goes by the old settings.
      await tx.queuedJob.deleteMany({ where: { kind: "retention" } });
      const { isOn, runDays, blobHours } = retention;
      await audit(tx, grant, "retention.change", isOn ? `runs: ${runDays} d, unused data: ${blobHours} h` : "");
    },
  });

async function queueCleanUp(tx: Transaction): Promise<void> {
  if (!(await isCleaning(tx))) await enqueue(tx, { kind: "retention", lane: "" });
}

export const requestCleanUp = (_grant: Admin): Promise<void> =>
  transaction(async (tx) => {
    if (!(await readRetention(tx)).isOn) refuse("conflict", "Retention is off. Turn it on first.");
    await queueCleanUp(tx);
  });

/** Once a day, and sooner if what the last one found unused can go. */
async function isDue(tx: Transaction): Promise<boolean> {
  const [{ isOn, blobHours }, last] = [await readRetention(tx), await readLastCleanUp(tx)];
  if (!isOn || !last) return isOn;
  const waitMs = last.unusedBytes > 0 ? Math.min(DAY_MS, blobHours * HOUR_MS) : DAY_MS;
  return Math.abs(Date.now() - Date.parse(last.at)) >= waitMs;
}

export async function queueDueCleanUp(): Promise<void> {
  if (await isDue(db())) await transaction(async (tx) => ((await isDue(tx)) ? queueCleanUp(tx) : undefined));
}
